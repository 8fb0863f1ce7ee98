#pragma once

#include <coroutine>
#include <exception>
#include <future>
#include <utility>

namespace redgrid::test {

/// The plainest coroutine that is not Asio's. It frees itself, and sets a standard future.
template <class T>
struct [[nodiscard]] Job {
  struct promise_type : std::promise<T> {
    Job get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    static std::suspend_always initial_suspend() { return {}; }
    static std::suspend_never final_suspend() noexcept { return {}; }
    void return_value(T value) { this->set_value(std::move(value)); }
    void unhandled_exception() { this->set_exception(std::current_exception()); }
  };

  /// Runs it up to its first wait.
  std::future<T> start() && {
    std::future<T> result = handle.promise().get_future();
    handle.resume();
    return result;
  }

  std::coroutine_handle<promise_type> handle;
};

}  // namespace redgrid::test
