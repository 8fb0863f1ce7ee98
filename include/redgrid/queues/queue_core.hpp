#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include <redgrid/detail/call_builder.hpp>
#include <redgrid/duration.hpp>
#include <redgrid/subscription.hpp>

namespace redgrid {

/// The head of a queue, or its tail.
enum class QueueEnd : std::uint8_t { first, last };

}  // namespace redgrid

/// The byte-level core of the queues and deques. The functions keep the rules of the scope's kind.
namespace redgrid::detail::queue {

extern const Kind kind, deque_kind;

// Each takes the arguments of the Redis command behind it, and knows of no capacity.
extern const Command add, add_first, add_if_exists, add_first_if_exists, peek, size, range,
    position, remove, clear;

/// How many elements an add has, and whether a full queue answers it with nil or with an error.
enum class Adding : std::uint8_t { one, all, one_if_room, all_if_room };

/// Begins an add at the tail. Its arguments are the elements.
CallBuilder begin_add(const Scope& scope, Adding adding);
/// Begins the removal of the first element that equals its one argument.
CallBuilder begin_remove(const Scope& scope);
PendingCall remove_everything(const Scope& scope);

/// Pops one element, or nil. Unless it is claimed, the element goes back.
using Pop = PendingCall (*)(const Scope& scope);
PendingCall poll(const Scope& scope);
PendingCall poll_last(const Scope& scope);
/// The same for a list of up to `limit`.
PendingCall poll_many(const Scope& scope, std::size_t limit, QueueEnd end = QueueEnd::first);

/// Where an element leaves a queue, and where it goes.
struct Move {
  QueueEnd from;
  Scope destination;
  QueueEnd to;
};
/// Answers with the element, with nil if there is none, or with 0 if the destination is full.
PendingCall move(const Scope& scope, const Move& route);

/// One of the changes above, for a caller that can wait: a priority queue's may take several steps.
Pending<Reply> carry_out(PendingCall change);

/// Reads a capacity or what is left of it. Nil and less than nothing are 0.
std::size_t decode_capacity(const Reply& reply);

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
Pending<Taken> take(std::vector<Scope> queues, Duration wait, std::stop_token stop, Pop pop = poll);
/// Waits until `move` moves something.
Pending<Taken> move(const Scope& scope, Move route, Duration wait, std::stop_token stop);

/// Takes elements for as long as the feed lives. `consume` claims each, on the callback pool.
Pending<std::unique_ptr<Feed>> consume(const Scope& scope, Function<void(Taken&)> consume,
                                       ErrorHandler on_error, Pop pop = poll);

}  // namespace redgrid::detail::queue

/// What only `RBoundedBlockingQueue` has.
namespace redgrid::detail::bounded {

extern const Kind kind;

/// Whether the scope is of this kind.
bool is(const Scope& scope);
PendingCall try_set_capacity(const Scope& scope, std::size_t capacity);
PendingCall room(const Scope& scope);
/// Waits for room and adds; false if the time runs out.
Pending<bool> offer(const Scope& scope, std::string element, Duration wait, std::stop_token stop);

}  // namespace redgrid::detail::bounded

/// What only `RRingBuffer` has.
namespace redgrid::detail::ring {

extern const Kind kind;

/// Whether the scope is of this kind.
bool is(const Scope& scope);
PendingCall set_capacity(const Scope& scope, std::size_t capacity, bool replace);
PendingCall capacity(const Scope& scope);
PendingCall room(const Scope& scope);
/// Up to `limit` elements at one end, in the list's order.
PendingCall read(const Scope& scope, std::size_t limit, QueueEnd end);

}  // namespace redgrid::detail::ring
