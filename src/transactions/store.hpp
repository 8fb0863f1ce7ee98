#pragma once

#include <span>
#include <string_view>

#include <redgrid/transactions/transaction_core.hpp>

#include "core/target.hpp"
#include "transactions/step_builder.hpp"

namespace redgrid::detail::transaction {

struct Entry;
/// What a commit writes to one object.
using Writes = std::span<const Entry* const>;

struct Store {
  /// Its name in `transaction_stores.lua`.
  std::string_view name;
  /// Whether the object is one value, and so has one lock.
  bool single = false;
  /// Whether its entries are members, which have no value.
  bool members = false;
  /// The object's own calls for its size, and for all its members or keys and values.
  CallBuilder (*size)(const Scope&) = nullptr;
  CallBuilder (*list)(const Scope&) = nullptr;
  /// Adds the side keys and the arguments that the scripts take after the object's key and `name`.
  void (*frame)(const Target&, Writes, StepBuilder&) = nullptr;
  /// Tells the rest of this client of a commit that may have taken effect.
  void (*follow_up)(const Scope&, Writes) = nullptr;

  /// Tells a script of the object.
  void describe(const Target& object, Writes writes, StepBuilder& call) const {
    call.key(object.key).arg(name);
    if (frame != nullptr) frame(object, writes, call);
  }
};

}  // namespace redgrid::detail::transaction
