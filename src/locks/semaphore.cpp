#include <string>
#include <utility>

#include <fmt/format.h>

#include <redgrid/locks/semaphore.hpp>

#include "locks/permit_count.hpp"
#include "locks/semaphore_create.lua.hpp"
#include "locks/semaphore_drain.lua.hpp"
#include "locks/semaphore_steps.lua.hpp"
#include "locks/turnstile.hpp"

namespace redgrid::detail::semaphore {
namespace {

void add_channel(const Target& target, CallBuilder& call) { call.shared(channel_of(target).name); }

void put_back(const Scope& scope, Reply& answer) {
  const std::int64_t taken = answer.is_list() ? answer[0].integer() : 0;
  if (taken > 0) send_chore(add_permits(scope, taken), Receipt::lifetime);
}

constexpr Command create{
    .script = &lua::semaphore_create, .takes_publish_verb = true, .frame = add_channel};
constexpr Command add{.script = &lua::semaphore_steps,
                      .effect = Effect::receipted,
                      .merge = Merge::same_keys,
                      .split = Split::element,
                      .takes_publish_verb = true,
                      .frame = add_channel};
// Takes and releases are one command, so that they merge even when they alternate.
constexpr Command take_or_release = [] {
  Command command = add;
  command.restore = put_back;
  return command;
}();
constexpr Command drain{.script = &lua::semaphore_drain, .effect = Effect::receipted};
constexpr Command get_count{.name = "GET", .effect = Effect::master_read};

class Taker final : public Entrant {
 public:
  Taker(Flow& flow, Instant deadline, std::int64_t permits)
      : Entrant(flow, deadline, channel_of, permits), permits_(permits) {}

  Task<PendingCall> win() {
    co_await enter();
    co_return std::move(taken_);
  }

 private:
  Call* prepare() override {
    next_ = CallBuilder(flow().scope(), take_or_release).arg("take").arg(permits_).build();
    return &next_.call();
  }

  Task<Admission> ask(bool /*leads*/) override {
    if (!next_) prepare();
    PendingCall pending = std::move(next_);
    const Reply& answer = co_await flow().send(pending);
    if (answer.is_nil()) co_return Admission();
    const Admission admission{answer[0].integer() == permits_, answer[1].integer()};
    if (admission.granted) taken_ = std::move(pending);
    co_return admission;
  }

  std::int64_t permits_;
  PendingCall next_;
  PendingCall taken_;
};

Task<PendingCall> await_permits(Flow& flow, Instant deadline, std::int64_t permits) {
  Taker taker(flow, deadline, permits);
  co_return co_await taker.win();
}

Task<bool> release_and_offer(Flow& flow, std::int64_t permits) {
  const PendingCall pending =
      CallBuilder(flow.scope(), take_or_release).arg("add").arg(permits).build();
  pending.call().chore = true;
  co_await hand_over(flow, pending.call(), permits);
  try {
    co_await flow.send_to_the_end(pending);
  } catch (const Error& error) {
    // The command's errors say that nothing has changed, which holds only for a take.
    const bool unanswered = is_transient(error.errc()) || error.errc() == Errc::shut_down;
    if (!unanswered || !pending.call().sent()) throw;
    throw Error(Errc::outcome_unknown,
                std::string(error.what()) + "; the release may or may not have been applied");
  }
  offer_room(flow.target(), pending.value()[1].integer(), told_in(pending.value(), 2));
  co_return true;
}

}  // namespace

constexpr Kind kind{"RSemaphore"};

Channel channel_of(const Target& target) {
  return {Channel::Type::automatic, target.prefixed("redisson_sc")};
}

void check_permits(const Scope& scope, std::int64_t permits, std::int64_t least,
                   std::int64_t most) {
  if (permits >= least && permits <= most) return;
  throw scope.error(
      Errc::invalid_argument,
      fmt::format("the number of permits must be from {} to {}, not {}", least, most, permits));
}

PendingCall try_set_permits(const Scope& scope, std::int64_t permits, std::optional<Ttl> ttl) {
  check_permits(scope, permits);
  CallBuilder call(scope, create);
  call.arg(permits);
  if (ttl && ttl->length <= 0ms) {
    throw scope.error(Errc::invalid_argument, "a time to live must be positive");
  }
  if (ttl) call.arg("px").arg(ttl->length.count());
  return call.build();
}

PendingCall add_permits(const Scope& scope, std::int64_t permits) {
  check_permits(scope, permits, -most_permits);
  return CallBuilder(scope, add).arg("add").arg(permits).build();
}

PendingCall release(const Scope& scope, std::int64_t permits) {
  check_permits(scope, permits);
  return add_permits(scope, permits);
}

Pending<bool> hand_on(const Scope& scope, std::int64_t permits) {
  check_permits(scope, permits);
  return make_flow<bool>(scope, {},
                         [permits](Flow& flow) { return release_and_offer(flow, permits); });
}

PendingCall available_permits(const Scope& scope) { return CallBuilder(scope, get_count).build(); }
PendingCall drain_permits(const Scope& scope) { return CallBuilder(scope, drain).build(); }

Pending<PendingCall> acquire(const Scope& scope, std::int64_t permits, Duration wait,
                             std::stop_token stop) {
  check_permits(scope, permits);
  // A request for nothing is always granted, and so need not wait its turn.
  const Instant deadline = deadline_after(permits > 0 ? wait : Duration());
  return make_flow<PendingCall>(scope, std::move(stop), [deadline, permits](Flow& flow) {
    return await_permits(flow, deadline, permits);
  });
}

bool claim(PendingCall& taken) {
  return taken && std::move(taken).take([](const Reply&) { return true; });
}

}  // namespace redgrid::detail::semaphore
