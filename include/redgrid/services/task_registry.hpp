#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <stop_token>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <redgrid/codec/coder.hpp>
#include <redgrid/detail/callback.hpp>
#include <redgrid/services/task.hpp>

namespace redgrid {
namespace detail::tasks {

/// One run of a task, in bytes.
struct Run {
  /// Only a failure of the task itself is worth another attempt.
  enum class Stage : std::uint8_t { decoding, running, encoding };

  Codec codec;
  const std::vector<std::string_view>& arguments;
  std::stop_token stop{};
  Stage stage = Stage::decoding;
  std::string result{};
};

struct Handler {
  std::function<void(Run&)> run;
  std::size_t arity;
  bool stoppable;
};

template <class R, class... Args, class F>
void run_typed(const F& function, Run& run) {
  [[maybe_unused]] auto next = run.arguments.begin();
  std::tuple<Args...> arguments{Coder<Args>(run.codec).decode(std::string(*next++))...};
  run.stage = Run::Stage::running;
  const auto call = [&](Args&... each) {
    return call_stoppably(function, run.stop, std::move(each)...);
  };
  if constexpr (std::is_void_v<R>) {
    std::apply(call, arguments);
  } else {
    const R result = std::apply(call, arguments);
    run.stage = Run::Stage::encoding;
    std::string scratch;
    run.result = Coder<R>(run.codec).encode(result, scratch);
  }
}

}  // namespace detail::tasks

/// The tasks that workers can run. Adding a name twice throws `Errc::invalid_argument`.
class TaskRegistry {
 public:
  /// Provides a named task. `function` may take a `std::stop_token` after the task's arguments,
  /// and is called on several threads at once.
  template <class R, class... Args, class F>
  TaskRegistry& add(const NamedTask<R(Args...)>& task, F function) {
    constexpr bool fits =
        std::is_invocable_r_v<R, const F&, std::decay_t<Args>...> ||
        std::is_invocable_r_v<R, const F&, std::decay_t<Args>..., std::stop_token>;
    static_assert(fits,
                  "a task's function has the signature of its NamedTask, with or without a last "
                  "std::stop_token, and is not mutable: threads share it");
    auto handle = [function =
                       detail::callback::or_stand_in<fits, R>(function)](detail::tasks::Run& run) {
      detail::tasks::run_typed<R, std::decay_t<Args>...>(function, run);
    };
    return insert(task.name(), {std::move(handle), sizeof...(Args),
                                std::invocable<const F&, std::decay_t<Args>..., std::stop_token>});
  }

  /// Provides a task type.
  template <TaskType T>
  TaskRegistry& add() {
    const NamedTask<TaskResult<T>(T)> named{std::string(T::task_name)};
    if constexpr (std::invocable<T&, std::stop_token>) {
      return add(named, [](T task, std::stop_token stop) { return task(std::move(stop)); });
    } else {
      return add(named, [](T task) { return task(); });
    }
  }

  /// How workers run the task called `name`; null if it has not been added.
  [[nodiscard]] const detail::tasks::Handler* find(std::string_view name) const;

 private:
  TaskRegistry& insert(const std::string& name, detail::tasks::Handler handler);

  std::map<std::string, detail::tasks::Handler, std::less<>> handlers_;
};

}  // namespace redgrid
