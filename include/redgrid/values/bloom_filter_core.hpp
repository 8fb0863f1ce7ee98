#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include <redgrid/detail/call_builder.hpp>

/// The byte-level core of `RBloomFilter`.
namespace redgrid::detail::bloom {

extern const Kind kind;
extern const Command add, contains, describe;

PendingCall try_init(const Scope& scope, std::int64_t expected_insertions,
                     double false_probability);

/// What decides a value's bits.
using Hash = std::array<std::uint64_t, 2>;
Hash hash_of(std::string_view encoded);

/// Runs `add` or `contains` on these values.
PendingCall probe(const Scope& scope, const Command& command, std::span<const Hash> hashes);
/// Decodes its answer: for how many values it was true.
std::size_t tally(const Scope& scope, const Reply& answer);

struct Setup {
  std::int64_t size;
  std::int64_t hash_iterations;
  std::int64_t expected_insertions;
  double false_probability;
};

/// These decode the answer of `describe`.
Setup setup_of(Reply& answer);
std::size_t estimate(Reply& answer);

}  // namespace redgrid::detail::bloom
