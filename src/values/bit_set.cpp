#include <cstddef>
#include <string>

#include <fmt/format.h>

#include <redgrid/values/bit_set_core.hpp>

#include "core/target.hpp"
#include "values/bit_indexes.hpp"
#include "values/bit_set_fill.lua.hpp"
#include "values/bit_set_length.lua.hpp"
#include "values/bit_set_visit.lua.hpp"

namespace redgrid::detail::bit_set {
namespace {

// What fits in a Redis string of 512 MB.
constexpr std::uint64_t max_bits = std::uint64_t{1} << 32U;
constexpr std::int64_t page_bytes = 8192;

constexpr Command get_bit{.name = "GETBIT", .effect = Effect::read};
constexpr Command set_bit{.name = "SETBIT"};
constexpr Command get_bits{.script = &lua::bit_set_visit, .effect = Effect::read};
constexpr Command set_bits{.script = &lua::bit_set_visit};
constexpr Command fill{.script = &lua::bit_set_fill};
constexpr Command bitwise{.name = "BITOP", .own_keys = true};
constexpr Command read_field{.name = "BITFIELD_RO", .effect = Effect::read};
constexpr Command write_field{.name = "BITFIELD"};
constexpr Command read_bytes{.name = "GETRANGE", .effect = Effect::read};

// The index, if `span` bits fit from there on.
std::int64_t checked(const Scope& scope, std::uint64_t index, std::uint64_t span = 1) {
  if (index <= max_bits - span) return static_cast<std::int64_t>(index);
  throw scope.error(
      Errc::invalid_argument,
      fmt::format("the index {} is too high: a bit set has 2^32 bits at most", index));
}

std::string_view digit(bool value) { return value ? "1" : "0"; }

CallBuilder visiting(const Scope& scope, const Command& command,
                     std::span<const std::uint64_t> indexes) {
  std::string packed;
  for (const std::uint64_t index : indexes) {
    checked(scope, index);
    pack_bit_index(index, packed);
  }
  CallBuilder call(scope, command);
  call.arg(packed).arg(std::ssize(indexes));
  return call;
}

CallBuilder on_field(const Scope& scope, const Command& command, std::string_view verb,
                     Field field) {
  if (field.width < 1 || field.width > (field.is_signed ? 64U : 63U)) {
    throw scope.error(Errc::invalid_argument,
                      "an integer has from 1 to 64 bits, or to 63 if it is unsigned");
  }
  CallBuilder call(scope, command);
  call.arg(verb)
      .arg(fmt::format("{}{}", field.is_signed ? 'i' : 'u', field.width))
      .arg(checked(scope, field.offset, field.width));
  return call;
}

}  // namespace

constexpr Kind kind{"RBitSet"};

constexpr Command cardinality{.name = "BITCOUNT", .effect = Effect::read};
constexpr Command length{.script = &lua::bit_set_length, .effect = Effect::read};

PendingCall get(const Scope& scope, std::uint64_t index) {
  return CallBuilder(scope, get_bit).arg(checked(scope, index)).build();
}

PendingCall set(const Scope& scope, std::uint64_t index, bool value) {
  return CallBuilder(scope, set_bit).arg(checked(scope, index)).arg(digit(value)).build();
}

PendingCall get_all(const Scope& scope, std::span<const std::uint64_t> indexes) {
  return visiting(scope, get_bits, indexes).build();
}

PendingCall set_all(const Scope& scope, std::span<const std::uint64_t> indexes, bool value) {
  return visiting(scope, set_bits, indexes).arg(digit(value)).build();
}

PendingCall set_range(const Scope& scope, std::uint64_t from, std::uint64_t to, bool value) {
  if (from > to) throw scope.error(Errc::invalid_argument, "the range ends before it begins");
  CallBuilder call(scope, fill);
  return call.arg(checked(scope, from, 0)).arg(checked(scope, to, 0)).arg(digit(value)).build();
}

CallBuilder combine(const Scope& scope, std::string_view operation) {
  CallBuilder call(scope, bitwise);
  call.arg(operation).arg(scope.target->key).arg(scope.target->key);
  return call;
}

PendingCall get_field(const Scope& scope, Field field) {
  return on_field(scope, read_field, "GET", field).build();
}

PendingCall change_field(const Scope& scope, Field field, std::string_view verb,
                         std::int64_t operand) {
  return on_field(scope, write_field, verb, field).arg(operand).build();
}

PendingCall scan(const Scope& scope, Cursor cursor) {
  const std::int64_t first = checked(scope, cursor.position);
  return CallBuilder(scope, read_bytes).arg(first).arg(first + page_bytes - 1).build();
}

Page<std::uint64_t> scanned(Cursor cursor, const Reply& answer) {
  const std::string& bytes = answer.text();
  Page<std::uint64_t> page;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    const unsigned byte = static_cast<unsigned char>(bytes[at]);
    for (unsigned bit = 0; byte != 0 && bit < 8; ++bit) {
      if ((byte & (0x80U >> bit)) != 0) page.items.push_back((cursor.position + at) * 8 + bit);
    }
  }
  if (std::ssize(bytes) == page_bytes) page.next.position = cursor.position + bytes.size();
  return page;
}

}  // namespace redgrid::detail::bit_set
