#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <redgrid/queues/queue_core.hpp>

#include "executor/subscriber.hpp"

namespace redgrid::detail::queue {

/// How `delayed_transfer.lua` adds to a queue.
struct Inlet {
  std::string_view way;
  /// The natural order, if the queue has one.
  std::string_view order{};
  /// Whether an element must be compared with the others, which may fail.
  bool ordered = false;
};

/// What one kind of queue does in its own way. The defaults are those of a plain list.
class Variant {
 public:
  // The functions of `queue_core.hpp` with these names come here.
  [[nodiscard]] virtual CallBuilder begin_add(const Scope& scope, Adding adding) const;
  [[nodiscard]] virtual CallBuilder begin_remove(const Scope& scope) const;
  [[nodiscard]] virtual PendingCall remove_everything(const Scope& scope) const;
  [[nodiscard]] virtual PendingCall poll(const Scope& scope) const;
  [[nodiscard]] virtual PendingCall poll_many(const Scope& scope, std::int64_t limit,
                                              QueueEnd end) const;
  [[nodiscard]] virtual Pending<Reply> carry_out(PendingCall change) const;

  /// Begins a move, whose arguments are the two ends.
  [[nodiscard]] virtual CallBuilder begin_move(const Scope& scope, const Scope& destination) const;
  /// Begins to put popped elements back at the head.
  [[nodiscard]] virtual CallBuilder begin_restore(const Scope& scope) const;

  /// Where a queue that can be full announces room.
  [[nodiscard]] virtual std::optional<Channel> room_channel(const Target& target) const;
  /// Gives queues that are known only by name what `model` knows besides.
  virtual void make_alike(const Scope& model, std::span<Scope> others) const;

  [[nodiscard]] virtual Inlet inlet(const Scope& scope) const;
  /// Adds the side keys that its inlet needs.
  virtual void add_inlet_keys(const Scope& scope, CallBuilder& call) const;

 protected:
  ~Variant() = default;
};

/// A handle's kind travels in its scope, so this holds even if it has been converted to an
/// `RQueue`.
const Variant& variant_of(const Scope& scope);

}  // namespace redgrid::detail::queue
