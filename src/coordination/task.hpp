#pragma once

#include <atomic>
#include <coroutine>
#include <exception>
#include <optional>
#include <type_traits>
#include <utility>

namespace redgrid::detail {

template <class T>
struct TaskValue {
  void return_value(T result) { value.emplace(std::move(result)); }
  T take() { return std::move(*value); }
  std::optional<T> value;
};

template <>
struct TaskValue<void> {
  void return_void() const noexcept {}
  void take() const noexcept {}
};

/// One step of a flow: a coroutine that begins when it is awaited.
template <class T = void>
class [[nodiscard]] Task {
 public:
  struct promise_type : TaskValue<T> {
    Task get_return_object() { return Task(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    auto final_suspend() noexcept {
      struct Return : std::suspend_always {
        void await_suspend(Handle self) const noexcept {
          promise_type& promise = self.promise();
          if (promise.rendezvous.exchange(true)) promise.caller.resume();
        }
      };
      return Return();
    }
    void unhandled_exception() noexcept { error = std::current_exception(); }

    std::coroutine_handle<> caller;
    std::exception_ptr error;
    // Of the task ending and its caller suspending, the second goes on. Symmetric transfer would
    // do, but an unoptimised build grows its stack with each one.
    std::atomic<bool> rendezvous{false};
  };

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Task& operator=(Task&&) = delete;
  ~Task() {
    if (handle_) handle_.destroy();
  }

  [[nodiscard]] bool await_ready() const noexcept { return false; }
  bool await_suspend(std::coroutine_handle<> caller) const noexcept {  // NOLINT(*-nodiscard)
    const Handle handle = handle_;
    handle.promise().caller = caller;
    handle.resume();
    std::atomic<bool>& ended = handle.promise().rendezvous;
    return !ended && !ended.exchange(true);  // mostly it has, and a read is cheaper than a write
  }
  T await_resume() const {  // NOLINT(*-nodiscard)
    if (handle_.promise().error) std::rethrow_exception(handle_.promise().error);
    return handle_.promise().take();
  }

 private:
  using Handle = std::coroutine_handle<promise_type>;
  explicit Task(Handle handle) : handle_(handle) {}

  Handle handle_;
};

/// A coroutine that frees itself. It begins only when its handle is resumed, because with GCC 16
/// the call that makes a coroutine still uses the frame, and would race with the thread that ends
/// it.
struct Detached : std::coroutine_handle<> {
  struct promise_type {
    Detached get_return_object() noexcept {
      return {std::coroutine_handle<promise_type>::from_promise(*this)};
    }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() noexcept {}
    void unhandled_exception() noexcept { std::terminate(); }
  };
};

}  // namespace redgrid::detail
