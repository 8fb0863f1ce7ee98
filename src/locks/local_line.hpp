#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <variant>

#include "coordination/hold.hpp"
#include "coordination/wait_loop.hpp"

namespace redgrid::detail {

/// Lines up one client's waiters for each plain lock. Only the first contends in Redis, and a
/// local holder passes the lock straight to it. After a bounded run of that, the client frees the
/// lock and stands back, once for each other client that is waiting. It does no I/O.
class LocalLines final : public Service {
 public:
  /// One wait for one lock.
  struct Waiter {
    Waiter(Flow& waiting, std::optional<Lease> wanted) : flow(&waiting), lease(wanted) {}

    Ref<Flow> flow;
    std::optional<Lease> lease;

   private:
    friend LocalLines;
    enum class State { outside, waiting, asking, offered, gone };
    State state_ = State::outside;
    std::list<std::shared_ptr<Waiter>>::iterator place_;
    Instant recheck_at_;
    Grant grant_;
  };

  /// The waiter is to ask Redis, and then report `granted` or `refused`.
  struct Ask {};
  /// What a waiter is to do next: take a lock that was passed to it, sleep, or ask.
  using Turn = std::variant<Grant, Attempt, Ask>;

  explicit LocalLines(Engine& engine) : engine_(engine) {}

  /// Puts the waiter in line if it is not yet. On its `last_chance` it may ask out of turn.
  Turn turn(const std::shared_ptr<Waiter>& waiter, bool last_chance);
  void granted(const std::shared_ptr<Hold>& hold);
  /// Returns how the waiter is to sleep. `pause` is the rest of the holder's lease.
  Attempt refused(Waiter& waiter, Duration pause);
  void leave(Waiter& waiter);

  /// The holder is letting go. Returns the waiter that it should pass the lock to, if any.
  std::shared_ptr<Waiter> begin_release(const Hold& hold, bool may_pass);
  /// `grant` is the successor's, if the lock was passed. `rivals` are the other clients that wait.
  void end_release(const Hold& hold, Waiter* successor, Grant grant, std::int64_t rivals);
  void lost(const Hold& hold);

  /// This client's holder of the lock, if it has one.
  [[nodiscard]] std::shared_ptr<Hold> holder(const std::string& key);

 private:
  struct Line {
    std::shared_ptr<Hold> holder;
    std::list<std::shared_ptr<Waiter>> waiters;
    unsigned releases = 0;
    /// Whether another client has the lock, as far as we know.
    bool taken = false;
    Instant run_began;
    std::int64_t turns_to_yield = 0;
    std::optional<Instant> yielding_until;

    [[nodiscard]] bool held() const { return holder && holder->held(); }
    /// How long the first waiter is to leave the lock to others, if at all.
    std::optional<Duration> stand_back(Instant now);
  };
  using Lines = std::unordered_map<std::string, Line>;

  void tidy(Lines::iterator entry, std::unique_lock<std::mutex>& lock, bool wake_first);

  Engine& engine_;
  std::mutex mutex_;
  Lines lines_;
};

}  // namespace redgrid::detail
