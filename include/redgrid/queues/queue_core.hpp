#pragma once

#include <cstddef>
#include <memory>
#include <stop_token>
#include <vector>

#include <redgrid/detail/call_builder.hpp>
#include <redgrid/duration.hpp>
#include <redgrid/subscription.hpp>

/// The byte-level core of `RQueue` and `RBlockingQueue`.
namespace redgrid::detail::queue {

extern const Kind kind;

// Each takes the arguments of the Redis command behind it.
extern const Command add, peek, size, range, position, remove, clear;

/// Pops one element, or nil. Unless it is claimed, the element goes back.
PendingCall poll(const Scope& scope);
/// The same for a list of up to `limit`.
PendingCall poll_many(const Scope& scope, std::size_t limit);
/// Moves the last element to the front of `destination`, and answers with it, or nil.
PendingCall move_last(const Scope& scope, const Scope& destination);

/// What a wait has popped: an ended call, or none if the time ran out.
struct Taken {
  PendingCall pop;
  bool decoded = false;

  /// Decodes the element, and leaves it to be put back if that throws.
  template <class Decode>
  auto claim(const Decode& decode) {
    auto element = std::move(pop).take(decode);
    decoded = true;
    return element;
  }
};

/// Waits for an element of the first of the queues that has one.
Pending<Taken> take(std::vector<Scope> queues, Duration wait, std::stop_token stop);
/// Waits until `move_last` moves something.
Pending<Taken> move_last(const Scope& scope, const Scope& destination, Duration wait,
                         std::stop_token stop);

/// Takes elements for as long as the feed lives. `consume` claims each, on the callback pool.
Pending<std::unique_ptr<Feed>> consume(const Scope& scope, Function<void(Taken&)> consume,
                                       ErrorHandler on_error);

}  // namespace redgrid::detail::queue
