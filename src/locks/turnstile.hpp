#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <optional>

#include "coordination/wait_loop.hpp"

namespace redgrid::detail {

class Turnstiles;

/// The server's answer to a request for a share of an object.
struct Admission {
  bool granted = false;
  /// How much is left for others.
  std::int64_t room = 0;
  /// After a refusal, when there may be room without a message saying so.
  Duration pause = Duration::forever();
};

/// One caller's wait for a share of an object that several can hold at once.
///
/// A client's entrants line up locally. Only the first listens to the server; the others sleep
/// until an answer shows room for them, or until a release has taken their request along.
class Entrant {
 public:
  /// The share that leaves no room. Nobody overtakes an entrant that wants it and is first.
  static constexpr std::int64_t everything = std::int64_t{1} << 32U;

  Entrant(Flow& flow, Instant deadline, Channel (*channel)(const Target&), std::int64_t share);
  Entrant(const Entrant&) = delete;
  Entrant& operator=(const Entrant&) = delete;
  virtual ~Entrant() = default;

  /// Waits for the share; false if the deadline passes first.
  Task<bool> enter();
  /// One attempt of that wait.
  Task<Attempt> operator()();

 protected:
  /// Asks the server once. An entrant that `leads` is first in line, and will ask again.
  virtual Task<Admission> ask(bool leads) = 0;
  /// Builds the request of the next `ask(false)`, if a release may send it. That `ask` then finds
  /// it ended.
  virtual Call* prepare() { return nullptr; }
  /// Makes a grant count; false if it has been lost meanwhile.
  virtual Task<bool> secure() { co_return true; }

  [[nodiscard]] Flow& flow() const noexcept { return flow_; }
  /// Within `ask`, a time no later than when its request leaves.
  [[nodiscard]] Instant asked() const { return state_ == State::carried ? carried_ : Clock::now(); }

 private:
  friend Turnstiles;
  enum class State { outside, parked, called, probing, carried };

  void stand_by();
  void doze();

  Flow& flow_;
  Turnstiles& turnstiles_;
  WaitLoop loop_;
  Channel (*channel_)(const Target&);
  std::int64_t share_;
  /// The thread of a wait that has neither a deadline nor a stop token. It sleeps as if in a call,
  /// so that those whose answers come together are woken together.
  std::optional<Sleeper> dozer_;
  std::atomic<bool> summoned_{false};
  // Changed under the turnstiles' lock: by others only while the entrant is parked.
  State state_ = State::outside;
  std::list<Entrant*>::iterator place_;
  Call* prepared_ = nullptr;
  Instant carried_{};
};

/// Sends a release together with the requests of the entrants that fit into the `room` it makes,
/// and waits for its end. If there are none, or it is other clients' turn, it is left unsent.
Task<> hand_over(Flow& flow, Call& release, std::int64_t room);

/// Calls up as many of this client's entrants as fit into the room that a release has left.
/// `told` is the number of clients that it was announced to, if it was.
void offer_room(const Target& target, std::int64_t room, std::optional<std::int64_t> told);

/// That number, which an answer has at `index` or not at all.
inline std::optional<std::int64_t> told_in(const Reply& answer, std::size_t index) {
  if (index >= answer.elements().size()) return std::nullopt;
  return answer[index].integer();
}

}  // namespace redgrid::detail
