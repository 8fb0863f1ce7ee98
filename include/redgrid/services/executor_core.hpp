#pragma once

#include <chrono>
#include <stop_token>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <redgrid/detail/call_builder.hpp>
#include <redgrid/services/cron_schedule.hpp>
#include <redgrid/services/executor_options.hpp>

/// The byte-level core of `RExecutorService` and `RScheduledExecutorService`.
namespace redgrid::detail::tasks {

/// An encoded task.
struct Job {
  std::string_view name;
  std::vector<std::string> arguments;
};

/// When a task falls due, by the server's clock.
using Start = std::variant<Delay, std::chrono::system_clock::time_point>;

struct FixedRate {
  std::chrono::milliseconds period;
};
struct FixedDelay {
  std::chrono::milliseconds pause;
};
/// When a periodic task runs again.
using Rule = std::variant<FixedRate, FixedDelay, CronSchedule>;

/// A task that is about to be stored.
struct Submission {
  std::string id;
  /// Whether no earlier task has had the id.
  bool fresh;
  PendingCall call;
};

extern const Kind kind;

/// Each takes an id, and answers 1 or 0.
extern const Command cancel, revive, discard;
/// `dead_ids` takes a count.
extern const Command dead_ids, shut_down, is_shut_down, is_terminated, schedule_ids;

/// Throws if the options are out of range, and fills in the codec.
ExecutorOptions resolve(const Scope& scope, ExecutorOptions options);

Submission submit(const Scope& scope, const ExecutorOptions& settings, const Job& job,
                  const TaskOptions& options, Start start);

/// Begins to listen for the result of a submission that has not been sent yet.
Pending<std::string> expect_result(const Submission& submission);
/// Tells such a wait that its task has been stored.
void confirm(const Pending<std::string>& wait);
/// Sends a submission and waits for its result.
Pending<std::string> invoke(Submission submission, std::stop_token stop);
Pending<std::string> await_result(const Scope& scope, std::string_view id, Duration wait,
                                  std::stop_token stop);

/// False if the schedule was there already. A cron rule has its own start.
Pending<bool> schedule(const Scope& scope, const ExecutorOptions& settings, std::string_view id,
                       const Job& job, Rule rule, Delay first);

Pending<bool> await_termination(const Scope& scope, Duration wait, std::stop_token stop);

}  // namespace redgrid::detail::tasks
