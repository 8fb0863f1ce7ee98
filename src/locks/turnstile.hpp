#pragma once

#include <cstdint>
#include <list>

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
/// until an answer shows room for them, and so ask together, in one command.
class Entrant {
 public:
  /// The share that leaves no room. Nobody overtakes an entrant that wants it and is first.
  static constexpr std::int64_t everything = std::int64_t{1} << 32U;

  Entrant(Flow& flow, Instant deadline, Channel (*channel)(const Target&), std::int64_t share);
  Entrant(const Entrant&) = delete;
  Entrant& operator=(const Entrant&) = delete;
  virtual ~Entrant();

  /// Waits for the share; false if the deadline passes first.
  Task<bool> enter() { return loop_.run(*this); }
  /// One attempt of that wait.
  Task<Attempt> operator()();

 protected:
  /// Asks the server once. An entrant that `leads` is first in line, and will ask again.
  virtual Task<Admission> ask(bool leads) = 0;
  /// Makes a grant count; false if it has been lost meanwhile.
  virtual Task<bool> secure() { co_return true; }

  [[nodiscard]] Flow& flow() const noexcept { return flow_; }

 private:
  friend Turnstiles;
  enum class State { outside, parked, called };

  Flow& flow_;
  Turnstiles& turnstiles_;
  WaitLoop loop_;
  std::int64_t share_;
  // Under the turnstiles' lock.
  State state_ = State::outside;
  std::list<Entrant*>::iterator place_;
};

/// Calls up as many of this client's entrants as fit into the room that a release has left.
void offer_room(const Target& target, std::int64_t room);

}  // namespace redgrid::detail
