#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <string_view>
#include <utility>

#include <boost/smart_ptr/intrusive_ptr.hpp>

#include <redgrid/detail/cork.hpp>
#include <redgrid/detail/function.hpp>
#include <redgrid/detail/pending.hpp>
#include <redgrid/detail/recycled.hpp>
#include <redgrid/detail/scope.hpp>

#include "core/sleeper.hpp"
#include "core/target.hpp"

namespace redgrid::detail {

template <class T>
using Ref = boost::intrusive_ptr<T>;

/// Work that ends exactly once, with a value or an error, on whichever thread gets there first.
/// It is born with a reference that its `Pending` adopts, and a spare one.
///
/// An atomic read-modify-write costs a twentieth of a whole call, so the usual path avoids those
/// that it can.
class Operation : public Recycled {
 public:
  explicit Operation(Scope scope) : scope_(std::move(scope)) {}
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;
  virtual ~Operation() { Cork::keep(scope_.target); }

  /// Begins in the background.
  virtual void start() = 0;
  /// Begins on this thread, which has nothing else to do. May return before the end.
  virtual void run() { start(); }
  virtual void cancel() = 0;

  [[nodiscard]] const Scope& scope() const noexcept { return scope_; }
  [[nodiscard]] const Target& target() const noexcept { return *scope_.target; }
  [[nodiscard]] Engine& engine() const noexcept { return engine_of(scope_); }

  /// Whether the outcome is decided, though perhaps not yet readable.
  [[nodiscard]] bool settled() const noexcept { return has(is_settled); }
  [[nodiscard]] bool done() const noexcept { return has(is_done); }
  /// Null after a success. Requires `done()`.
  [[nodiscard]] const std::exception_ptr& error() const noexcept { return error_; }

  void wait();
  /// Registers the one observer, unless the operation is done.
  [[nodiscard]] bool observe(Observer& observer) noexcept;

  /// Ends with an error, unless already settled.
  void fail(std::exception_ptr error) noexcept;
  void fail(Errc code, std::string_view cause) noexcept;

  /// Keeps an error out of the log, because someone else will see to it.
  void hush() noexcept { set(is_hushed); }
  /// Lets the operation begin while the client shuts down.
  void outlast_shutdown() noexcept { set(is_cleanup); }
  /// Marks an operation that no other thread knows yet as waiting in a batch, which reports its
  /// error.
  void hold_back() noexcept {
    state_.store(state_.load(std::memory_order_relaxed) | is_held_back | is_hushed,
                 std::memory_order_relaxed);
  }

 protected:
  enum Flag : std::uint32_t {
    is_settled = 1U << 0U,
    is_done = 1U << 1U,
    is_observed = 1U << 2U,
    is_awaited = 1U << 3U,
    is_abandoned = 1U << 4U,
    is_hushed = 1U << 5U,
    is_held_back = 1U << 6U,
    is_cleanup = 1U << 7U,
    has_sleeper = 1U << 8U,
    has_more_sleepers = 1U << 9U,
    // For calls.
    is_resent = 1U << 10U,
    is_grouped = 1U << 11U,
  };

  [[nodiscard]] bool has(Flag flag) const noexcept {
    return (state_.load(std::memory_order_acquire) & flag) != 0;
  }
  /// Returns the flags as they were.
  std::uint32_t set(Flag flag) noexcept { return state_.fetch_or(flag); }
  std::uint32_t flip(std::uint32_t flags) noexcept { return state_.fetch_xor(flags); }
  /// Whether the spare reference is still there, which it then no longer is. Only for the thread
  /// that has the `Pending`.
  [[nodiscard]] bool take_spare_reference() noexcept { return std::exchange(spare_, false); }

  /// Wins the right to decide the outcome, which `finish` must then publish.
  [[nodiscard]] bool settle() noexcept { return (set(is_settled) & is_settled) == 0; }
  void finish(std::exception_ptr error = nullptr) noexcept;
  /// Both in one step, for a value that is in place already. False if it comes too late.
  [[nodiscard]] bool succeed() noexcept;

  /// Undoes a value that nobody will claim.
  virtual void discard() noexcept {}
  /// Called once the outcome is readable, if the operation had joined a group.
  virtual void tell_group() noexcept {}

 private:
  friend AnyPending;

  friend void intrusive_ptr_add_ref(Operation* operation) noexcept {
    operation->references_.fetch_add(1, std::memory_order_relaxed);
  }
  friend void intrusive_ptr_release(Operation* operation) noexcept { operation->release(1); }

  void release(std::uint32_t references) noexcept {
    if (references_.load(std::memory_order_acquire) == references ||
        references_.fetch_sub(references, std::memory_order_acq_rel) == references) {
      delete this;
    }
  }

  /// Ends an operation that may not begin.
  [[nodiscard]] bool refuse() noexcept;
  void announce(std::uint32_t flags) noexcept;
  void dispose_unclaimed() noexcept;

  Scope scope_;
  std::atomic<std::uint32_t> references_{2};
  std::atomic<std::uint32_t> state_{0};
  std::exception_ptr error_;
  Observer* observer_ = nullptr;
  Sleeper sleeper_;
  bool claimed_ = false;
  bool spare_ = true;
};

/// Calls `then` when the operation ends, on the thread that ends it, or now if it has.
/// For the library's own short, non-throwing steps.
void when_done(Operation& operation, Function<void()> then);

/// An `Error` itself, and `callback_failed` for any other exception.
Error as_error(const std::exception_ptr& thrown);

/// The code of an `Error`, and `callback_failed` for any other exception.
Errc code_of(const std::exception_ptr& error) noexcept;

/// Whether trying again later may help.
constexpr bool is_transient(Errc code) {
  return code == Errc::timeout || code == Errc::outcome_unknown || code == Errc::unreachable ||
         code == Errc::backlog_full || code == Errc::not_replicated;
}

}  // namespace redgrid::detail
