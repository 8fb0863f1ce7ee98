#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <redgrid/detail/encode.hpp>
#include <redgrid/object.hpp>
#include <redgrid/queues/reliable_queue_core.hpp>
#include <redgrid/services/executor_core.hpp>
#include <redgrid/services/task.hpp>
#include <redgrid/services/workers.hpp>

namespace redgrid {

/// Runs tasks on workers in any process, each at least once. Not shared with Java.
///
/// A dead worker's task runs again elsewhere. One that throws is retried with back-off, and in the
/// end becomes a dead letter and gives `Errc::remote_error`.
template <class View>
class BasicExecutorService
    : public detail::Viewable<BasicExecutorService<View>, detail::Handle<View, ExecutorOptions>> {
  using Base = detail::Viewable<BasicExecutorService, detail::Handle<View, ExecutorOptions>>;

 protected:
  template <class R>
  using Return = typename View::template Return<R>;

 public:
  using Base::Base;
  BasicExecutorService(const Client& client, std::string_view name, ExecutorOptions options = {})
      : BasicExecutorService(detail::Binding(client, detail::tasks::kind, name), options,
                             Resolve()) {}

  /// Stores a task, and gives its id and future result.
  template <Submittable Task>
  Return<TaskFuture<TaskResult<Task>>> submit(const Task& task,
                                              const TaskOptions& options = {}) const {
    return submit_for(task, options, at_once);
  }

  /// Stores a task, and gives only its id.
  template <Submittable Task>
  Return<std::string> execute(const Task& task, const TaskOptions& options = {}) const {
    auto submission = prepare(task, options, at_once);
    return this->deliver(std::move(submission.call),
                         [id = std::move(submission.id)](const Reply& /*stored*/) { return id; });
  }

  /// Stores a task and waits for its result. Stopping the wait cancels the task.
  template <Submittable Task>
  Return<TaskResult<Task>> invoke(const Task& task, const TaskOptions& options = {},
                                  std::stop_token stop = {}) const
    requires view::Immediate<View>
  {
    return this->deliver(detail::tasks::invoke(prepare(task, options, at_once), std::move(stop)),
                         result<TaskResult<Task>>());
  }

  /// Waits for the result of any process's task, or of a periodic task's latest run. Throws
  /// `Errc::timeout` after `wait`, and `Errc::invalid_argument` if the id is unknown or the result
  /// has expired. Stopping the wait leaves the task alone.
  template <class R = void>
  Return<R> await_result(std::string_view id, Duration wait = Duration::forever(),
                         std::stop_token stop = {}) const
    requires view::Immediate<View>
  {
    return this->deliver(detail::tasks::await_result(this->scope(), id, wait, std::move(stop)),
                         result<R>());
  }

  /// Removes a task or a schedule, and fires its stop token if it is running. Whoever awaits it
  /// gets `Errc::cancelled`. False if it has finished or never existed.
  Return<bool> cancel_task(std::string_view id) const { return ask(detail::tasks::cancel, id); }

  /// Whether the task is waiting or running.
  [[nodiscard]] Return<bool> has_task(std::string_view id) const {
    return ask(detail::reliable::contains, id);
  }
  /// How many tasks are waiting or running.
  [[nodiscard]] Return<std::size_t> task_count() const {
    return this->deliver(this->call(detail::reliable::size), detail::decode::count);
  }

  /// Starts `options.concurrency` workers in this process. `on_error` hears of each failed attempt.
  [[nodiscard]] Return<Workers> register_workers(TaskRegistry registry,
                                                 const ConsumerOptions& options = {},
                                                 ErrorHandler on_error = {}) const
    requires view::Immediate<View>
  {
    auto crew = detail::tasks::hire(this->scope(), this->settings(), std::move(registry), options,
                                    std::move(on_error));
    return this->deliver(std::move(crew.consumer),
                         [subscription = detail::decode::subscription(this->scope()),
                          signals = std::move(crew.signals)](std::unique_ptr<detail::Feed>& feed) {
                           return Workers(subscription(feed), signals);
                         });
  }

  /// The ids of the oldest tasks that have failed for good.
  [[nodiscard]] Return<std::vector<std::string>> dead_letter_ids(std::uint32_t limit = 1000) const {
    return this->deliver(this->call(detail::tasks::dead_ids).arg(std::int64_t{limit}), ids());
  }
  /// Submits a dead letter again under its id; false if there is none, or that id is in use.
  Return<bool> retry_dead_letter(std::string_view id) const {
    return ask(detail::tasks::revive, id);
  }
  /// Deletes a dead letter; false if there is none.
  Return<bool> remove_dead_letter(std::string_view id) const {
    return ask(detail::tasks::discard, id);
  }

  /// Closes the executor for every process, until `del`: new tasks are refused with
  /// `Errc::shut_down` and periodic ones end, while the others still run. To stop only this
  /// process's workers, see `Workers::shutdown`.
  Return<void> shutdown() const {
    return this->deliver(this->call(detail::tasks::shut_down), detail::decode::nothing);
  }
  [[nodiscard]] Return<bool> is_shutdown() const {
    return this->deliver(this->call(detail::tasks::is_shut_down), detail::decode::flag);
  }
  /// Whether it is shut down and has no task left.
  [[nodiscard]] Return<bool> is_terminated() const {
    return this->deliver(this->call(detail::tasks::is_terminated), detail::decode::flag);
  }
  /// Waits until it is; false if `wait` passes first.
  [[nodiscard]] Return<bool> await_termination(Duration wait, std::stop_token stop = {}) const
    requires view::Immediate<View>
  {
    return this->deliver(detail::tasks::await_termination(this->scope(), wait, std::move(stop)),
                         detail::decode::itself);
  }

  /// Deletes all tasks, schedules, results and dead letters; false if there was nothing.
  Return<bool> del() const {
    return this->deliver(detail::object::del(this->scope()), detail::decode::flag);
  }

 protected:
  template <class Task>
  [[nodiscard]] detail::tasks::Job job_of(const Task& task) const {
    using Traits = detail::tasks::Traits<Task>;
    const auto encode = [this]<class... Args>(const Args&... arguments) {
      std::vector<std::string> all;
      all.reserve(sizeof...(Args));
      (all.push_back(detail::encode_for(this->scope(), Coder<Args>(codec()), arguments)), ...);
      return all;
    };
    return {Traits::name(task), std::apply(encode, Traits::arguments(task))};
  }

  template <class Task>
  auto submit_for(const Task& task, const TaskOptions& options, detail::tasks::Start start) const {
    using R = TaskResult<Task>;
    auto submission = prepare(task, options, start);
    auto wait = detail::tasks::expect_result(submission);
    return this->deliver(std::move(submission.call),
                         [id = std::move(submission.id), wait = std::move(wait),
                          decode = result<R>()](const Reply& /*stored*/) mutable {
                           detail::tasks::confirm(wait);
                           return TaskFuture<R>(std::move(id), Future<R>(std::move(wait), decode));
                         });
  }

  static auto ids() { return detail::decode::Vector<std::string>{Codec::plain}; }

 private:
  struct Resolve {};
  static constexpr Delay at_once{Duration()};

  BasicExecutorService(const detail::Binding& binding, const ExecutorOptions& options,
                       Resolve /*tag*/)
      : Base(binding, detail::tasks::resolve(binding.scope, options)) {}

  [[nodiscard]] Codec codec() const { return *this->settings().codec; }

  template <class Task>
  [[nodiscard]] auto prepare(const Task& task, const TaskOptions& options,
                             detail::tasks::Start start) const {
    return detail::tasks::submit(this->scope(), this->settings(), job_of(task), options, start);
  }

  template <class R>
  [[nodiscard]] auto result() const {
    if constexpr (std::is_void_v<R>) {
      return detail::decode::nothing;
    } else {
      return [coder = Coder<R>(codec())](std::string& bytes) {
        return coder.decode(std::move(bytes));
      };
    }
  }

  [[nodiscard]] Return<bool> ask(const detail::Command& command, std::string_view id) const {
    return this->deliver(this->call(command).arg(id), detail::decode::flag);
  }
};

/// The executor in the blocking view.
using RExecutorService = BasicExecutorService<view::Blocking>;

}  // namespace redgrid
