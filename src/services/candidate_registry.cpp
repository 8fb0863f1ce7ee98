#include "services/candidate_registry.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include <redgrid/services/strategic_election.hpp>

#include "services/candidate_change.lua.hpp"
#include "services/candidate_list.lua.hpp"
#include "services/seat.hpp"

namespace redgrid::detail::election {
namespace {

// Well below what Lua can unpack.
constexpr std::size_t most_metadata = 1000;

constexpr Command change{
    .script = &lua::candidate_change, .effect = Effect::idempotent, .own_keys = true};
constexpr Command list{
    .script = &lua::candidate_list, .effect = Effect::master_read, .own_keys = true};

CallBuilder changing(const Scope& scope, const std::string& node_id, std::string_view step) {
  CallBuilder call(scope, change);
  call.key(registry_of(*scope.target)).arg(node_id).arg(step);
  return call;
}

Task<> send_or_log(Flow& flow, PendingCall pending) {
  pending.call().chore = true;
  try {
    co_await flow.send_to_the_end(pending);
  } catch (const Error& error) {
    flow.engine().log(LogLevel::warning,
                      std::string("a candidate was not updated: ") + error.what());
  }
}

/// One registration. Unlike a hold it comes back after a lapse, because each beat registers it.
struct Entry {
  [[nodiscard]] PendingCall beat(const Scope& scope) const {
    CallBuilder call = changing(scope, node_id, "beat");
    call.arg(owner).arg(lease.count());
    for (const auto& [name, value] : metadata) call.arg(name).arg(value);
    return call.build();
  }

  std::string node_id;
  std::string owner;
  Milliseconds lease;
  Candidate::Metadata metadata;
};

Task<bool> keep_standing(Flow& flow, const Entry& entry) {
  const Nanoseconds period = Nanoseconds(entry.lease) / 3;
  for (Instant next = Clock::now() + period;;) {
    co_await flow.sleep_until(next);
    if (flow.interrupted()) break;
    next = Clock::now() + period;
    co_await send_or_log(flow, entry.beat(flow.scope()));
  }
  PendingCall withdrawal =
      changing(flow.scope(), entry.node_id, "withdraw").arg(entry.owner).build();
  co_await send_or_log(flow, std::move(withdrawal));
  co_return true;
}

class Heartbeat final : public Feed {
 public:
  Heartbeat(const Scope& scope, const Entry& entry)
      : beating_(make_flow<bool>(scope, {},
                                 [entry](Flow& flow) { return keep_standing(flow, entry); })) {
    beating_.start();
  }
  ~Heartbeat() override { beating_.cancel(); }

 private:
  Pending<bool> beating_;
};

Task<std::unique_ptr<Feed>> stand(Flow& flow, const Entry& entry) {
  const PendingCall first = entry.beat(flow.scope());
  co_await flow.send_to_the_end(first);
  co_return std::make_unique<Heartbeat>(flow.scope(), entry);
}

std::optional<Candidate::Time> to_optional_time(const Reply& time) {
  return time.integer() == 0 ? std::nullopt : std::optional(to_time(time));
}

}  // namespace

Task<> record_run(Flow& flow, const std::string& node_id, std::int64_t token, RunEvent event) {
  const char* count = event == RunEvent::succeeded ? "successes" : "failures";
  const char* step = event == RunEvent::started ? "started" : count;
  return send_or_log(flow, changing(flow.scope(), node_id, step).arg(token).build());
}

Pending<std::unique_ptr<Feed>> enrol(const Scope& scope, std::string node_id,
                                     Candidate::Metadata metadata, std::optional<Lease> lease) {
  check_lease(scope, lease);
  if (metadata.size() > most_metadata) {
    throw scope.error(Errc::invalid_argument,
                      fmt::format("a candidate can have {} metadata entries", most_metadata));
  }
  Engine& engine = engine_of(scope);
  Entry entry{std::move(node_id), engine.unique_id(),
              lease.value_or(Lease(engine.config.lock_watchdog_timeout)).length,
              std::move(metadata)};
  return make_flow<std::unique_ptr<Feed>>(
      scope, {}, [entry = std::move(entry)](Flow& flow) { return stand(flow, entry); });
}

PendingCall candidates(const Scope& scope) {
  return CallBuilder(scope, list).key(registry_of(*scope.target)).build();
}

std::vector<Candidate> to_candidates(const Reply& reply) {
  std::vector<Candidate> all;
  for (const Reply& record : reply.elements()) {
    all.push_back({.node_id = record[0].text(),
                   .registered_at = to_time(record[1]),
                   .last_started_at = to_optional_time(record[2]),
                   .last_completed_at = to_optional_time(record[3]),
                   .successes = record[4].integer(),
                   .failures = record[5].integer()});
    const Reply& metadata = record[6];
    for (std::size_t i = 0; i < metadata.elements().size(); i += 2) {
      all.back().metadata.emplace(metadata[i].text(), metadata[i + 1].text());
    }
  }
  std::ranges::sort(all, {},
                    [](const Candidate& c) { return std::tie(c.registered_at, c.node_id); });
  return all;
}

}  // namespace redgrid::detail::election
