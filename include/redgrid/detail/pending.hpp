#pragma once

#include <exception>
#include <memory>
#include <type_traits>
#include <utility>

#include <redgrid/detail/function.hpp>
#include <redgrid/detail/scope.hpp>
#include <redgrid/error.hpp>

namespace redgrid::detail {

class Operation;

/// Told once when an operation ends, on the thread that ends it. Must not block.
class Observer {
 public:
  virtual void on_done() noexcept = 0;

 protected:
  ~Observer() = default;
};

/// The one right to an operation's outcome. Giving it up unclaimed undoes a grant, puts an
/// element back or logs an error, now or when the operation ends.
class AnyPending {
 public:
  AnyPending() = default;
  /// Adopts a reference.
  explicit AnyPending(Operation* operation) noexcept : operation_(operation) {}

  explicit operator bool() const noexcept { return operation_ != nullptr; }
  [[nodiscard]] Operation& operation() const noexcept { return *operation_; }
  [[nodiscard]] const Scope& scope() const noexcept;

  /// Sets it going in the background.
  void start() const;
  /// Carries it out, on this thread as far as possible.
  void run() const;
  /// Blocks until it has ended.
  void wait() const;
  /// Throws if waiting for it could never end.
  void check_awaitable() const;
  [[nodiscard]] bool done() const noexcept;
  void cancel() const;
  /// A way to cancel it that may outlive this object.
  [[nodiscard]] Function<void()> canceller() const;
  /// Registers the one observer, unless the operation has already ended.
  [[nodiscard]] bool observe(Observer& observer) const noexcept;

  /// Takes the observer back, unless it is being told or has been.
  [[nodiscard]] bool stop_observing() const noexcept;

  /// Runs user code on the client's callback pool.
  void post(Function<void()> task) const;

  /// Hands the ended operation's value to `consume`, or throws its error. The outcome counts as
  /// claimed only if `consume` returns.
  template <class Consume>
  auto claim(Consume&& consume) && {
    const AnyPending self = std::move(*this);
    self.throw_if_failed();
    try {
      if constexpr (std::is_void_v<decltype(consume())>) {
        consume();
        self.mark_claimed();
      } else {
        auto value = consume();
        self.mark_claimed();
        return value;
      }
    } catch (const Error& error) {
      throw self.scope().error(error.errc(), error.what());
    }
  }

  /// Throws the ended operation's error, which then counts as seen.
  void throw_if_failed() const;

 private:
  struct Abandon {
    void operator()(Operation* operation) const noexcept;
  };

  void mark_claimed() const noexcept;

  std::unique_ptr<Operation, Abandon> operation_;
};

/// An operation whose byte-level value is a `Raw`.
template <class Raw>
class Pending : public AnyPending {
 public:
  Pending() = default;
  Pending(Operation* operation, Raw& value) noexcept : AnyPending(operation), value_(&value) {}

  /// The value, once the operation has succeeded.
  [[nodiscard]] Raw& value() const noexcept { return *value_; }

  /// Decodes the ended operation's value, or throws its error.
  template <class Decode>
  auto take(Decode&& decode) && {
    return std::move(*this).claim([&decode, raw = value_] { return decode(*raw); });
  }

 private:
  Raw* value_ = nullptr;
};

/// Runs `task` after the I/O thread's current round of replies, or at once on any other thread.
void after_round(Function<void()> task);

/// Describes the exception being handled as an `Error`.
Error current_error();

}  // namespace redgrid::detail
