#include <array>
#include <cerrno>
#include <iterator>
#include <system_error>
#include <utility>

#include <boost/algorithm/hex.hpp>
#include <fmt/format.h>
#include <unistd.h>

#include <redgrid/locks/permit_expirable_semaphore.hpp>

#include "core/text.hpp"
#include "locks/lock_parts.hpp"
#include "locks/permit_count.hpp"
#include "locks/permit_manage.lua.hpp"
#include "locks/permit_release.lua.hpp"
#include "locks/permit_renew.lua.hpp"
#include "locks/permit_steps.lua.hpp"
#include "locks/share.hpp"

namespace redgrid::detail::permits {
namespace {

using semaphore::channel_of;
using semaphore::check_permits;

// Each permit costs the server a command, and a script must not stall it.
constexpr std::int64_t most_at_once = 10'000;

std::string leases_of(const Target& target) { return target.suffixed("timeout"); }

void frame(const Target& target, CallBuilder& call) {
  call.key(leases_of(target)).shared(channel_of(target).name);
}

void frame_step(const Target& target, CallBuilder& call) {
  call.key(leases_of(target)).key(tombstones_of(target)).shared(channel_of(target).name);
}

constexpr Command steps{.script = &lua::permit_steps,
                        .effect = Effect::idempotent,
                        .merge = Merge::same_keys,
                        .split = Split::element,
                        .takes_publish_verb = true,
                        .frame = frame_step};
constexpr Command renew = lock::renewal_by(lua::permit_renew, true);
constexpr Command release_ids{.script = &lua::permit_release,
                              .effect = Effect::receipted,
                              .takes_publish_verb = true,
                              .frame = frame};
constexpr Command adjust{.script = &lua::permit_manage, .takes_publish_verb = true, .frame = frame};
// All that it writes is to take back expired permits, which any command does.
constexpr Command look{.script = &lua::permit_manage,
                       .effect = Effect::master_read,
                       .takes_publish_verb = true,
                       .frame = frame};

std::string member_of(const Scope& scope, std::string_view id) {
  if (id.size() != 32 || id.find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos) {
    throw scope.error(Errc::invalid_argument,
                      in_quotes(id) + " is not a permit's id, which has 32 hex digits");
  }
  return boost::algorithm::unhex(std::string(id));
}

/// One guard's permits. Their ids are a random stem followed by their numbers.
class PermitHold final : public Share {
 public:
  PermitHold(const Scope& scope, std::int64_t count, std::optional<Lease> fixed)
      : Share(scope, fixed), permits_(count) {
    if (getentropy(stem_.data(), stem_.size()) != 0) {
      throw std::system_error(errno, std::generic_category(), "getentropy");
    }
  }

  [[nodiscard]] PendingCall step(std::string_view name, Milliseconds length = {}) const {
    return CallBuilder(scope(), steps)
        .arg(name)
        .arg(stem())
        .arg(permits_)
        .arg(length.count())
        .build();
  }

  [[nodiscard]] PendingCall renewal(Milliseconds length) const override {
    return CallBuilder(scope(), renew)
        .key(leases_of(*scope().target))
        .arg(stem())
        .arg(permits_)
        .arg(length.count())
        .build();
  }

  [[nodiscard]] std::vector<std::string> ids() const {
    const std::string digits = boost::algorithm::hex_lower(std::string(stem()));
    std::vector<std::string> all;
    while (std::ssize(all) < permits_)
      all.push_back(fmt::format("{}{:08x}", digits, all.size() + 1));
    return all;
  }

  [[nodiscard]] std::int64_t permits() const noexcept override { return permits_; }

  /// Has the release end only the watching.
  void leave_taken() noexcept { stays_taken_ = true; }

 private:
  [[nodiscard]] std::string_view stem() const noexcept { return {stem_.data(), stem_.size()}; }

  [[nodiscard]] PendingCall freeing(bool for_good) const override {
    return step(for_good ? "bury" : "free");
  }

  [[nodiscard]] std::int64_t extent() const noexcept override { return permits_; }

  Task<bool> give_back(Flow& flow) override {
    if (stays_taken_) co_return true;
    co_return co_await Share::give_back(flow);
  }

  std::array<char, 12> stem_{};
  std::int64_t permits_;
  bool stays_taken_ = false;
};

PermitHold& hold_of(const Grant& grant) { return static_cast<PermitHold&>(*grant.hold()); }

class Lessee final : public Applicant {
 public:
  Lessee(Flow& flow, Instant deadline, std::int64_t permits, std::optional<Lease> lease)
      : Applicant(flow, deadline, channel_of, permits), permits_(permits), lease_(lease) {}

 private:
  [[nodiscard]] Application draft() const override {
    const auto hold = std::make_shared<PermitHold>(flow().scope(), permits_, lease_);
    return {hold, hold->step("take", hold->lease())};
  }

  std::int64_t permits_;
  std::optional<Lease> lease_;
};

Task<Grant> await_permits(Flow& flow, Instant deadline, std::int64_t permits,
                          std::optional<Lease> lease) {
  Lessee lessee(flow, deadline, permits, lease);
  co_return co_await lessee.win();
}

}  // namespace

constexpr Kind kind{"RPermitExpirableSemaphore",
                    [](const Target& target) { return std::vector{leases_of(target)}; }};

Pending<Grant> acquire(const Scope& scope, std::int64_t permits, Duration wait,
                       std::optional<Lease> lease, std::stop_token stop) {
  check_permits(scope, permits, 1, most_at_once);
  check_lease(scope, lease);
  return make_flow<Grant>(scope, std::move(stop),
                          [deadline = deadline_after(wait), permits, lease](Flow& flow) {
                            return await_permits(flow, deadline, permits, lease);
                          });
}

PendingCall release(const Scope& scope, std::span<const std::string> ids) {
  check_permits(scope, std::ssize(ids), 0, most_at_once);
  CallBuilder call(scope, release_ids);
  for (const std::string& id : ids) call.arg(member_of(scope, id));
  return call.build();
}

PendingCall count(const Scope& scope) { return CallBuilder(scope, look).arg("count").build(); }

PendingCall set_permits(const Scope& scope, std::int64_t permits) {
  check_permits(scope, permits);
  return CallBuilder(scope, adjust).arg("total").arg(permits).build();
}

PendingCall lease_time(const Scope& scope, std::string_view id) {
  return CallBuilder(scope, look).arg("left").arg(member_of(scope, id)).build();
}

PendingCall update_lease_time(const Scope& scope, std::string_view id, Lease lease) {
  check_lease(scope, lease);
  return CallBuilder(scope, adjust)
      .arg("lease")
      .arg(member_of(scope, id))
      .arg(lease.length.count())
      .build();
}

}  // namespace redgrid::detail::permits

namespace redgrid {

std::vector<std::string> PermitGuard::ids() const {
  return grant() ? detail::permits::hold_of(grant()).ids() : std::vector<std::string>();
}

std::vector<std::string> PermitGuard::detach() {
  std::vector<std::string> taken = ids();
  if (grant()) detail::permits::hold_of(grant()).leave_taken();
  *this = PermitGuard();
  return taken;
}

}  // namespace redgrid
