#pragma once

/// \file
/// The two ways to describe work for an executor, which submitters and workers share.

#include <concepts>
#include <stop_token>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include <redgrid/future.hpp>

namespace redgrid {

/// A `NamedTask` with its arguments, ready to be submitted.
template <class R, class... Args>
struct TaskCall {
  explicit TaskCall(std::string task, Args... values)
      : name(std::move(task)), arguments(std::move(values)...) {}

  std::string name;
  std::tuple<Args...> arguments;
};

/// Declares a function that workers provide, as in `NamedTask<int(int, int)> add("add")`.
template <class Signature>
class NamedTask;

template <class R, class... Args>
class NamedTask<R(Args...)> {
 public:
  /// `name` is the one that the function has in the workers' `TaskRegistry`.
  explicit NamedTask(std::string name) : name_(std::move(name)) {}

  /// The name under which workers know the function.
  [[nodiscard]] const std::string& name() const noexcept { return name_; }

  /// Binds arguments, for `submit` and the like.
  [[nodiscard]] auto operator()(std::decay_t<Args>... arguments) const {
    return TaskCall<R, std::decay_t<Args>...>(name_, std::move(arguments)...);
  }

 private:
  std::string name_;
};

/// A type whose value travels to a worker and is called there, with a stop token if it takes one.
/// It is known by its static member `task_name`.
template <class T>
concept TaskType = std::convertible_to<decltype(T::task_name), std::string_view> &&
                   (std::invocable<T&, std::stop_token> || std::invocable<T&>);

namespace detail::tasks {

/// Calls `function`, with `stop` last if it takes that.
template <class F, class... Args>
auto call_stoppably(F& function, std::stop_token stop, Args&&... arguments) {
  if constexpr (std::invocable<F&, Args..., std::stop_token>) {
    return function(std::forward<Args>(arguments)..., std::move(stop));
  } else {
    return function(std::forward<Args>(arguments)...);
  }
}

template <class T>
struct Traits {};

template <class R, class... Args>
struct Traits<TaskCall<R, Args...>> {
  using Result = R;
  static std::string_view name(const TaskCall<R, Args...>& task) { return task.name; }
  static const auto& arguments(const TaskCall<R, Args...>& task) { return task.arguments; }
};

template <TaskType T>
struct Traits<T> {
  using Result = decltype(call_stoppably(std::declval<T&>(), {}));
  static std::string_view name(const T& /*task*/) { return T::task_name; }
  static auto arguments(const T& task) { return std::tie(task); }
};

}  // namespace detail::tasks

/// What running a task gives.
template <class T>
using TaskResult = typename detail::tasks::Traits<T>::Result;

/// A `TaskCall`, or a value of a `TaskType`.
template <class T>
concept Submittable = requires { typename TaskResult<T>; };

/// The result of a task that has been stored. Cancelling it cancels the task; dropping it does not.
template <class R>
class TaskFuture : public Future<R> {
 public:
  /// A future of no task.
  TaskFuture() = default;
  TaskFuture(std::string id, Future<R> result) : Future<R>(std::move(result)), id_(std::move(id)) {}

  /// By which any process can await or cancel the task.
  [[nodiscard]] const std::string& id() const noexcept { return id_; }

 private:
  std::string id_;
};

}  // namespace redgrid
