#include <algorithm>
#include <utility>

#include <redgrid/services/leader_elector.hpp>

#include "services/candidate_registry.hpp"
#include "services/election_leaders.lua.hpp"
#include "services/seat.hpp"

namespace redgrid {

std::int64_t Leadership::token() const noexcept { return seat_->token(); }
bool Leadership::held() const noexcept { return seat_->held(); }

namespace detail::election {
namespace {

constexpr Command list_leaders{.script = &lua::election_leaders, .effect = Effect::master_read};

/// What `run` was given, and the source of the action's stop token.
struct Job {
  Bid bid;
  std::shared_ptr<Action> action;
  Form form;
  std::stop_source halt;
};

/// A flow whose cancellation also reaches an action that it is running.
class HaltingRun final : public Operation {
 public:
  HaltingRun(Pending<Report> flow, std::stop_source halt)
      : Operation(flow.scope()), flow_(std::move(flow)), halt_(std::move(halt)) {
    flow_.operation().hush();
  }

  [[nodiscard]] Report& report() const noexcept { return flow_.value(); }

  void start() override {
    flow_.start();
    follow();
  }
  void run() override {
    flow_.run();
    follow();
  }
  void cancel() override {
    flow_.cancel();
    engine().signals.post([halt = halt_]() mutable { halt.request_stop(); });
  }

 private:
  void follow() {
    when_done(flow_.operation(), [self = Ref<HaltingRun>(this)] {
      if (self->settle()) self->finish(self->flow_.operation().error());
    });
  }

  Pending<Report> flow_;
  std::stop_source halt_;
};

std::exception_ptr act(Job& job, const std::shared_ptr<Hold>& seat) {
  const auto halt = [&job] { job.halt.request_stop(); };
  const std::stop_callback on_loss(seat->stop_token(), halt);
  const std::stop_callback on_stop(job.bid.stop, halt);
  try {
    (*job.action)(Leadership(seat, job.halt.get_token()));
    return nullptr;
  } catch (...) {
    halt();  // whatever the action has started must not outlive the seat
    return std::current_exception();
  }
}

// Says whether the seat was ours to the end. The action has run, so no error may hide its result.
Task<bool> step_down(Flow& flow, Grant& grant) {
  const bool held = grant.hold()->held();
  const Pending<bool> release = grant.detach()->release();
  try {
    co_await flow.run_step(release);
  } catch (const Error& error) {
    flow.engine().log(LogLevel::warning, std::string("a seat was not given back: ") + error.what());
    co_return held;
  }
  co_return release.value();
}

Task<Report> lead(Flow& flow, Job& job) {
  Report report;
  Grant grant = co_await win_seat(flow, job.bid);
  if (!grant) co_return report;
  const std::shared_ptr<Hold> seat = grant.hold();
  const bool recorded = job.bid.strategy != nullptr;
  if (recorded) co_await record_run(flow, job.bid.node_id, seat->token(), RunEvent::started);

  co_await flow.to_user_thread();
  flow.throw_if_interrupted();
  if (!seat->held()) co_return report;
  Seat::occupy(grant);
  report.token = seat->token();
  report.error = act(job, seat);

  const bool cancelled = report.error && (flow.interrupted() || job.bid.stop.stop_requested());
  // Before stepping down, so that the next round is decided with this run in view.
  if (recorded && !cancelled) {
    const RunEvent end = seat->held() && !report.error ? RunEvent::succeeded : RunEvent::failed;
    co_await record_run(flow, job.bid.node_id, report.token, end);
  }
  const bool kept = co_await step_down(flow, grant);
  if (cancelled) {
    flow.throw_if_interrupted();
    throw flow.scope().error(Errc::cancelled, "cancelled");
  }

  if (kept && !report.error) {
    report.outcome = ElectionOutcome::elected;
  } else if (job.form == Form::detailed) {
    report.outcome = kept ? ElectionOutcome::failed : ElectionOutcome::lost;
  } else if (kept) {
    std::rethrow_exception(report.error);
  } else {
    throw flow.scope().error(Errc::lock_lost,
                             "the leadership ended before the action, so another may have led too");
  }
  co_return report;
}

}  // namespace

constexpr Kind kind{"election"};

Scope named(const Scope& client, std::string_view name) {
  return {object_scope(engine_of(client), kind, name).target, client.timeout};
}

std::string node_id(const Client& client, std::string_view wanted) {
  return wanted.empty() ? engine_of(Binding(client).scope).id : std::string(wanted);
}

Pending<Report> run(const Scope& scope, Bid bid, Action action, Form form) {
  check_bid(scope, bid);
  std::stop_token stop = bid.stop;
  const std::stop_source halt;
  Job job{std::move(bid),
          hold_user_code(engine_of(scope), std::make_unique<Action>(std::move(action))), form,
          halt};
  auto leading =
      make_flow<Report>(scope, std::move(stop),
                        [job = std::move(job)](Flow& flow) mutable { return lead(flow, job); });
  auto* operation = new HaltingRun(std::move(leading), halt);
  return {operation, operation->report()};
}

Pending<Grant> acquire(const Scope& scope, Bid bid) {
  check_bid(scope, bid);
  std::stop_token stop = bid.stop;
  return make_flow<Grant>(scope, std::move(stop),
                          [bid = std::move(bid)](Flow& flow) { return win_seat(flow, bid); });
}

std::optional<FencedGuard> to_guard(Grant& grant) {
  if (!grant) return std::nullopt;
  Seat::occupy(grant);
  return FencedGuard(std::move(grant));
}

PendingCall leaders(const Scope& scope) { return CallBuilder(scope, list_leaders).build(); }

std::vector<Leader> to_leaders(const Reply& reply) {
  std::vector<Leader> all;
  for (const Reply& seat : reply.elements()) {
    all.push_back({.node_id = seat[0].text(),
                   .token = seat[1].integer(),
                   .elected_at = to_time(seat[2]),
                   .lease_ends_at = to_time(seat[3]),
                   .finished = seat[4].integer() == 1});
  }
  std::ranges::sort(all, {}, &Leader::token);
  return all;
}

std::optional<Leader> to_first_leader(const Reply& reply) {
  std::vector<Leader> all = to_leaders(reply);
  return all.empty() ? std::nullopt : std::optional(std::move(all.front()));
}

}  // namespace detail::election
}  // namespace redgrid
