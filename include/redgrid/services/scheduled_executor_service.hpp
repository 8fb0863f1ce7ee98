#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <redgrid/services/cron_schedule.hpp>
#include <redgrid/services/executor_service.hpp>

namespace redgrid {

/// An `RExecutorService` that also runs tasks later, or again and again.
///
/// A periodic task lives in Redis under the id that you give it, until `cancel_task`. Its runs
/// never overlap, and one that fails does not end it. If runs are missed for want of a worker, one
/// run stands for them all.
///
/// Every node may register the same periodic task: that changes nothing and returns false. Another
/// task or rule replaces it, after any run that is under way.
template <class View>
class BasicScheduledExecutorService
    : public detail::Viewable<BasicScheduledExecutorService<View>, BasicExecutorService<View>> {
  using Base = detail::Viewable<BasicScheduledExecutorService, BasicExecutorService<View>>;
  template <class R>
  using Return = typename View::template Return<R>;

 public:
  using Base::Base;
  BasicScheduledExecutorService(const Client& client, std::string_view name,
                                ExecutorOptions options = {})
      : Base(client, name, options) {}

  /// Runs a task once, after `delay`.
  template <Submittable Task>
  Return<TaskFuture<TaskResult<Task>>> schedule(const Task& task, Delay delay,
                                                const TaskOptions& options = {}) const {
    return this->submit_for(task, options, delay);
  }

  /// Runs a task once, at `time` by the server's clock.
  template <Submittable Task>
  Return<TaskFuture<TaskResult<Task>>> schedule(const Task& task,
                                                std::chrono::system_clock::time_point time,
                                                const TaskOptions& options = {}) const {
    return this->submit_for(task, options, time);
  }

  /// Runs a task after `first` and then every `period`, leaving out times that pass during a run.
  template <Submittable Task>
  Return<bool> schedule_at_fixed_rate(std::string_view id, const Task& task, Delay first,
                                      Duration period) const
    requires view::Immediate<View>
  {
    return repeat(id, task, detail::tasks::FixedRate{period.milliseconds()}, first);
  }

  /// Runs a task after `first`, and then `pause` after the end of each run.
  template <Submittable Task>
  Return<bool> schedule_with_fixed_delay(std::string_view id, const Task& task, Delay first,
                                         Duration pause) const
    requires view::Immediate<View>
  {
    return repeat(id, task, detail::tasks::FixedDelay{pause.milliseconds()}, first);
  }

  /// Runs a task at the times of `cron`, leaving out those that pass during a run. Throws
  /// `Errc::invalid_argument` if none is ahead.
  template <Submittable Task>
  Return<bool> schedule(std::string_view id, const Task& task, CronSchedule cron) const
    requires view::Immediate<View>
  {
    return repeat(id, task, std::move(cron), Delay(Duration()));
  }

  /// The ids of the periodic tasks.
  [[nodiscard]] Return<std::vector<std::string>> schedule_ids() const {
    return this->deliver(this->call(detail::tasks::schedule_ids), this->ids());
  }

 private:
  template <class Task>
  auto repeat(std::string_view id, const Task& task, detail::tasks::Rule rule, Delay first) const {
    return this->deliver(detail::tasks::schedule(this->scope(), this->settings(), id,
                                                 this->job_of(task), std::move(rule), first),
                         detail::decode::itself);
  }
};

/// The scheduled executor in the blocking view.
using RScheduledExecutorService = BasicScheduledExecutorService<view::Blocking>;

}  // namespace redgrid
