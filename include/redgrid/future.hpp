#pragma once

#include <concepts>
#include <coroutine>
#include <memory>
#include <type_traits>
#include <utility>

#include <redgrid/detail/callback.hpp>
#include <redgrid/detail/function.hpp>
#include <redgrid/detail/pending.hpp>
#include <redgrid/result.hpp>

namespace redgrid {
namespace detail {

/// Specialised by <redgrid/asio.hpp> for the tokens that Asio accepts.
template <class T, class Token>
struct AsioBridge;

template <class T, class Token>
concept AsioToken = AsioBridge<T, Token>::accepted;

}  // namespace detail

/// The outcome of an operation that is under way. It is taken once: by `get`, `result`, `then`,
/// `co_await` or an Asio completion token.
///
/// Dropping a future does not cancel the operation. A grant that nobody takes is released, an
/// element is put back, and an error is logged.
template <class T>
class Future {
 public:
  /// A future without an operation.
  Future() = default;

  template <class Raw, class Decode>
  Future(detail::Pending<Raw> pending, Decode decode)
      : decode_([raw = &pending.value(), decode = std::move(decode)]() mutable -> T {
          return decode(*raw);
        }),
        pending_(std::move(pending)) {}

  /// Whether the outcome is still to be taken.
  [[nodiscard]] bool valid() const noexcept { return static_cast<bool>(pending_); }
  /// Whether `get` would return at once.
  [[nodiscard]] bool ready() const noexcept { return valid() && pending_.done(); }
  /// Blocks until the operation has ended.
  void wait() const { checked().wait(); }

  /// Blocks for the value, or throws the error.
  T get() {
    wait();
    return std::move(pending_).claim(decode_);
  }

  /// Blocks for the value or the error.
  Result<T> result() {
    try {
      if constexpr (std::is_void_v<T>) {
        get();
        return {};
      } else {
        return get();
      }
    } catch (...) {
      return detail::current_error();
    }
  }

  /// Asks the operation to end early, with `Errc::cancelled`. It may succeed all the same, and a
  /// write that was already sent ends with `Errc::outcome_unknown`.
  void cancel() {
    if (valid()) pending_.cancel();
  }

  /// Calls `callback(Result<T>)` on the client's callback pool when the operation ends.
  template <class Callback>
  void then(Callback callback) {
    when_done([callback = continuation(std::move(callback))](Future future) mutable {
      std::move(callback)(future.result());
    });
  }

  /// The same on `executor`: anything with `execute(task)`, as Asio's executors have, or that can
  /// be called with a task.
  template <class Callback, class Executor>
  void then(Callback callback, Executor executor) {
    when_done([callback = continuation(std::move(callback)),
               executor = std::move(executor)](Future f) mutable {
      // Shared, because many task queues hold a copyable std::function.
      auto state = std::make_shared<std::pair<decltype(callback), Future>>(std::move(callback),
                                                                           std::move(f));
      auto task = [state] { std::move(state->first)(state->second.result()); };
      if constexpr (requires { executor.execute(task); }) {
        executor.execute(std::move(task));
      } else {
        executor(std::move(task));
      }
    });
  }

  /// Awaits the value in any coroutine, which resumes on the client's callback pool.
  auto operator co_await() { return Awaiter(std::move(*this)); }

  /// With <redgrid/asio.hpp>: completes an Asio token as `void(std::exception_ptr, T)`.
  template <class Token>
    requires detail::AsioToken<T, Token>
  auto operator()(Token&& token) {
    static_cast<void>(checked());
    return detail::AsioBridge<T, Token>::initiate(std::move(*this), std::forward<Token>(token));
  }

  /// The operation behind the future, for adapters.
  [[nodiscard]] const detail::AnyPending& pending() const noexcept { return pending_; }

 private:
  class Awaiter final : detail::Observer {
   public:
    explicit Awaiter(Future future) : future_(std::move(future)) {}

    [[nodiscard]] bool await_ready() const {
      future_.checked().check_awaitable();
      return future_.ready();
    }
    bool await_suspend(std::coroutine_handle<> caller) noexcept {
      caller_ = caller;
      return future_.pending_.observe(*this);
    }
    T await_resume() { return future_.get(); }

   private:
    void on_done() noexcept override { future_.pending_.post(caller_); }

    Future future_;
    std::coroutine_handle<> caller_;
  };

  template <class Next>
  class Continuation final : public detail::Observer {
   public:
    Continuation(Future future, Next next) : future_(std::move(future)), next_(std::move(next)) {}

    void begin() {
      if (!future_.pending_.observe(*this)) on_done();
    }

   private:
    void on_done() noexcept override {
      future_.pending_.post(
          [self = std::unique_ptr<Continuation>(this)] { self->next_(std::move(self->future_)); });
    }

    Future future_;
    Next next_;
  };

  template <class Callback>
  static auto continuation(Callback callback) {
    constexpr bool fits = detail::callback::Takes<Callback, Result<T>>;
    static_assert(fits, "then's callback takes (Result<T>), which holds the value or the error");
    return detail::callback::or_stand_in<fits>(callback);
  }

  template <class Next>
  void when_done(Next next) {
    static_cast<void>(checked());
    (new Continuation<Next>(std::move(*this), std::move(next)))->begin();
  }

  [[nodiscard]] const detail::AnyPending& checked() const {
    if (!valid()) {
      throw Error(Errc::invalid_argument, "the future is empty: its outcome is taken only once");
    }
    return pending_;
  }

  detail::Function<T()> decode_;
  detail::AnyPending pending_;
};

}  // namespace redgrid
