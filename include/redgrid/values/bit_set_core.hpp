#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include <redgrid/detail/call_builder.hpp>
#include <redgrid/scan.hpp>

/// The byte-level core of `RBitSet`.
namespace redgrid::detail::bit_set {

extern const Kind kind;
extern const Command cardinality, length;

PendingCall get(const Scope& scope, std::uint64_t index);
PendingCall set(const Scope& scope, std::uint64_t index, bool value);
PendingCall get_all(const Scope& scope, std::span<const std::uint64_t> indexes);
PendingCall set_all(const Scope& scope, std::span<const std::uint64_t> indexes, bool value);
PendingCall set_range(const Scope& scope, std::uint64_t from, std::uint64_t to, bool value);

/// Begins a BITOP of the set with the keys that follow, into the set.
CallBuilder combine(const Scope& scope, std::string_view operation);

/// An integer among the bits.
struct Field {
  bool is_signed;
  unsigned width;
  std::uint64_t offset;
};

PendingCall get_field(const Scope& scope, Field field);
/// `verb` is SET or INCRBY.
PendingCall change_field(const Scope& scope, Field field, std::string_view verb,
                         std::int64_t operand);

/// The cursor counts bytes.
PendingCall scan(const Scope& scope, Cursor cursor);
Page<std::uint64_t> scanned(Cursor cursor, const Reply& answer);

}  // namespace redgrid::detail::bit_set
