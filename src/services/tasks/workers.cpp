#include <chrono>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include <redgrid/queues/reliable_queue_core.hpp>
#include <redgrid/services/workers.hpp>

#include "core/text.hpp"
#include "queues/reliable/layout.hpp"
#include "services/tasks/layout.hpp"
#include "services/tasks/rule.hpp"
#include "services/tasks/stop_signals.hpp"
#include "services/tasks/task_finish.lua.hpp"
#include "services/tasks/task_receive.lua.hpp"
#include "services/tasks/task_settle.lua.hpp"

namespace redgrid::detail::tasks {
namespace {

using reliable::Delivery;

constexpr Command receive = reliable::receive_command(lua::task_receive, add_keys);
constexpr Command finish{.script = &lua::task_finish,
                         .effect = Effect::idempotent,
                         .merge = Merge::same_keys,
                         .takes_publish_verb = true,
                         .frame = add_finishing_keys};
constexpr Command settle{.script = &lua::task_settle,
                         .effect = Effect::idempotent,
                         .takes_publish_verb = true,
                         .frame = add_keys};

/// What came of one attempt.
struct Outcome {
  Ending ending;
  /// The value or the cause.
  std::string text;
  bool worth_retrying = false;

  [[nodiscard]] std::string stored() const { return static_cast<char>(ending) + text; }
};

/// Describes the exception being handled.
Outcome failure_of(const Run& run, std::string_view name) {
  std::string what = "something that is no std::exception";
  try {
    throw;
  } catch (const std::exception& thrown) {
    what = in_quotes(thrown.what());
  } catch (...) {
  }
  const auto cause = [&](std::string_view verb) {
    return fmt::format("{} {} {}", in_quotes(name), verb, what);
  };
  switch (run.stage) {
    case Run::Stage::decoding:
      return {Ending::undecodable, cause("cannot read its arguments:")};
    case Run::Stage::encoding:
      return {Ending::failed, cause("cannot store its result:")};
    default:
      return {Ending::failed, cause("threw"), true};
  }
}

/// A periodic task's rule, and the server's clock as this process can tell it.
class Recurrence {
 public:
  /// Asks the server now, so that nothing can fail between a run and its end.
  Recurrence(const Scope& scope, const Envelope& task)
      : rule_(read_rule(task.rule)), due_(task.due) {
    PendingCall clock = CallBuilder(scope, server_time).build();
    clock.run();
    reading_ = Milliseconds(std::move(clock).take([](const Reply& now) { return now.integer(); }));
  }

  /// What follows a run that ends now, for `task_settle.lua`. Rounded so as never to be early.
  [[nodiscard]] std::string sequel() const {
    const auto now = reading_ + 1ms + std::chrono::ceil<Milliseconds>(Clock::now() - asked_);
    const auto next = next_due(rule_, due_, now);
    return next ? std::to_string(next->count()) : "end";
  }

 private:
  Rule rule_;
  Milliseconds due_;
  Instant asked_ = Clock::now();
  Milliseconds reading_{};
};

/// Turns deliveries into outcomes, on the consumer's threads. What it throws is reported, and has
/// a delivery that is still unsettled retried after a pause.
class Worker {
 public:
  Worker(Codec codec, TaskRegistry registry, std::shared_ptr<StopSignals> signals)
      : codec_(codec), registry_(std::move(registry)), signals_(std::move(signals)) {}

  void operator()(Delivery& delivery) const {
    const Envelope task = open(delivery);
    if (signals_->stops(task.tag)) return drop(delivery, task);
    std::optional<Recurrence> recurrence;
    if (!task.rule.empty()) recurrence.emplace(delivery.scope(), task);

    const std::optional<Outcome> outcome = attempt(delivery, task);
    if (!outcome) return drop(delivery, task);
    const bool succeeded = outcome->ending == Ending::value;
    const bool last = task.max_attempts > 0 && delivery.deliveries >= task.max_attempts;
    if (succeeded && !recurrence) {
      acknowledge(delivery, task, *outcome);
    } else if (!outcome->worth_retrying || last) {
      end(delivery, *outcome, recurrence ? recurrence->sequel() : "bury");
    }
    if (!succeeded) throw complaint(delivery, *outcome);
  }

 private:
  static Envelope open(Delivery& delivery) {
    try {
      return Envelope(delivery.payload);
    } catch (const Error& error) {
      const Outcome outcome{Ending::undecodable, error.what()};
      end(delivery, outcome, "bury");
      throw complaint(delivery, outcome);
    }
  }

  // A cancelled task is still stored if a failover has undone the cancellation. Released, it would
  // come straight back for ever.
  void drop(Delivery& delivery, const Envelope& task) const {
    if (!signals_->cancelled(task.tag)) return delivery.finish(reliable::Verdict::release);
    end(delivery, {Ending::cancelled, {}}, "end");
  }

  /// Empty if the task was told to stop, and so may have left its work undone.
  std::optional<Outcome> attempt(const Delivery& delivery, const Envelope& task) const {
    // The queue sets a periodic task no limit, because its schedule must go on.
    if (!task.rule.empty() && task.max_attempts > 0 && delivery.deliveries > task.max_attempts) {
      return Outcome{Ending::failed, "its last attempt ended with the loss of its worker"};
    }
    const Handler* handler = registry_.find(task.name);
    if (handler == nullptr) {
      return Outcome{Ending::failed, fmt::format("the worker has no task called {}; add it to its "
                                                 "TaskRegistry",
                                                 in_quotes(task.name))};
    }
    if (handler->arity != task.arguments.size()) {
      return Outcome{Ending::undecodable,
                     fmt::format("{} takes {} arguments, not {}", in_quotes(task.name),
                                 handler->arity, task.arguments.size())};
    }

    Run run{codec_, task.arguments};
    std::optional<StopSignals::Scoped> stop;
    if (handler->stoppable)
      run.stop = stop.emplace(*signals_, task.tag, delivery.stop_token()).token();
    Outcome outcome{Ending::value, {}};
    try {
      handler->run(run);
      outcome.text = std::move(run.result);
    } catch (...) {
      outcome = failure_of(run, task.name);
    }
    if (run.stop.stop_requested()) return std::nullopt;
    return outcome;
  }

  static void acknowledge(Delivery& delivery, const Envelope& task, const Outcome& outcome) {
    CallBuilder call(delivery.scope(), finish);
    call.shared(task.result_ttl.count()).arg(outcome.stored()).arg(task.submitter());
    send(call, delivery);
  }

  static void end(Delivery& delivery, const Outcome& outcome, std::string_view sequel) {
    send(CallBuilder(delivery.scope(), settle).arg(outcome.stored()).arg(sequel), delivery);
  }

  // The ticket comes last, so that an outcome that is too large leaves the delivery unsettled.
  static void send(CallBuilder& call, Delivery& delivery) {
    const Duration patience = engine_of(delivery.scope()).config.lock_watchdog_timeout;
    send_chore(call.arg(delivery.settle()).build(), patience.nanoseconds());
  }

  static Error complaint(const Delivery& delivery, const Outcome& outcome) {
    const bool unreadable = outcome.ending == Ending::undecodable;
    return {unreadable ? Errc::decode_failed : Errc::callback_failed,
            fmt::format("task {}: {}", in_quotes(delivery.id), outcome.text)};
  }

  Codec codec_;
  TaskRegistry registry_;
  std::shared_ptr<StopSignals> signals_;
};

}  // namespace

Crew hire(const Scope& scope, const ExecutorOptions& settings, TaskRegistry registry,
          const ConsumerOptions& options, ErrorHandler on_error) {
  if (const auto refusal = engine_of(scope).refusal()) {
    throw scope.error(*refusal, explain_refusal(*refusal));
  }
  auto signals = std::make_shared<StopSignals>(scope);
  return {
      reliable::consume({scope, settings.lease, &receive}, options,
                        Worker(*settings.codec, std::move(registry), signals), std::move(on_error)),
      signals};
}

}  // namespace redgrid::detail::tasks

namespace redgrid {

void Workers::shutdown(Duration grace) {
  const auto signals = std::move(signals_);
  if (signals && grace != Duration::forever() && !signals->engine().forked()) {
    signals->engine().loop.set_alarm(detail::deadline_after(grace),
                                     [weak = std::weak_ptr(signals)] {
                                       if (const auto alive = weak.lock()) alive->stop_all();
                                     });
  }
  consumer_.unsubscribe();
}

}  // namespace redgrid
