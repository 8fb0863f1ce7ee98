#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <numbers>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <redgrid/detail/decode.hpp>
#include <redgrid/values/bloom_filter_core.hpp>

#include "codec/highway_hash.hpp"
#include "codec/number_text.hpp"
#include "values/bit_indexes.hpp"
#include "values/bloom_describe.lua.hpp"
#include "values/bloom_init.lua.hpp"
#include "values/bloom_probe.lua.hpp"
#include "values/name_table.hpp"

namespace redgrid::detail::bloom {
namespace {

constexpr double max_size = 4294967294;  // Java's limit

/// A filter's size and hash iterations as the client last saw them, or zeros. With the right ones
/// it works out the bit indexes, which the server is slow at.
struct alignas(std::uint64_t) Shape {
  std::uint32_t size = 0;
  std::uint32_t hash_iterations = 0;
};

struct KnownShape {
  std::atomic<Shape> shape{Shape()};
};

std::string config_key(const Target& target) { return target.suffixed("config"); }
std::vector<std::string> side_keys(const Target& target) { return {config_key(target)}; }
void add_config_key(const Target& target, CallBuilder& call) { call.key(config_key(target)); }

constexpr Command init{.script = &lua::bloom_init, .frame = add_config_key};

constexpr Command probing(Effect effect) {
  return {.script = &lua::bloom_probe,
          .effect = effect,
          .merge = Merge::same_keys,
          .split = Split::element,
          .frame = add_config_key};
}

void pack_hash(const Hash& hash, std::string& packed) {
  for (const std::uint64_t word : hash) {
    for (int shift = 56; shift >= 0; shift -= 8) packed.push_back(static_cast<char>(word >> shift));
  }
}

void pack_indexes(const Hash& hash, Shape shape, std::string& packed) {
  constexpr std::uint64_t without_sign = std::numeric_limits<std::int64_t>::max();
  std::uint64_t value = hash[0];
  for (std::uint32_t i = 1; i <= shape.hash_iterations; ++i) {
    pack_bit_index((value & without_sign) % shape.size, packed);
    value += hash[i % 2];
  }
}

}  // namespace

constexpr Kind kind{.label = "RBloomFilter", .side_keys = side_keys, .outlives_main_key = true};

constexpr Command add = probing(Effect::write);
constexpr Command contains = probing(Effect::read);
constexpr Command describe{
    .script = &lua::bloom_describe, .effect = Effect::read, .frame = add_config_key};

PendingCall try_init(const Scope& scope, std::int64_t expected_insertions,
                     double false_probability) {
  if (expected_insertions < 1 || !(false_probability > 0 && false_probability < 1)) {
    throw scope.error(Errc::invalid_argument,
                      "the expected insertions must be positive, and the false probability above "
                      "0 and below 1");
  }
  using std::numbers::ln2;
  const auto insertions = static_cast<double>(expected_insertions);
  const double size = std::trunc(-insertions * std::log(false_probability) / (ln2 * ln2));
  if (size < 1 || size > max_size) {
    throw scope.error(
        Errc::invalid_argument,
        fmt::format("the filter would have {:.0f} bits, and must have from 1 to {:.0f}", size,
                    max_size));
  }
  std::string probability;
  append_number(false_probability, probability);
  return CallBuilder(scope, init)
      .arg(static_cast<std::int64_t>(size))
      .arg(std::max<std::int64_t>(1, std::llround(size / insertions * ln2)))
      .arg(expected_insertions)
      .arg(probability)
      .build();
}

Hash hash_of(std::string_view encoded) { return hash128(encoded); }

PendingCall probe(const Scope& scope, const Command& command, std::span<const Hash> hashes) {
  const Shape shape = NameTable<KnownShape>::of(scope)->shape;
  std::string packed_hashes;
  std::string packed_indexes;
  for (const Hash& hash : hashes) {
    pack_hash(hash, packed_hashes);
    pack_indexes(hash, shape, packed_indexes);
  }
  return CallBuilder(scope, command)
      .shared(command.reads() ? "contains" : "add")
      .shared(std::int64_t{shape.size})
      .shared(std::int64_t{shape.hash_iterations})
      .arg(packed_hashes)
      .arg(packed_indexes)
      .build();
}

std::size_t tally(const Scope& scope, const Reply& answer) {
  if (!answer.is_list()) return decode::count(answer);
  NameTable<KnownShape>::of(scope)->shape = Shape{static_cast<std::uint32_t>(answer[1].integer()),
                                                  static_cast<std::uint32_t>(answer[2].integer())};
  return decode::count(answer[0]);
}

Setup setup_of(Reply& answer) {
  return {answer[0].integer(), answer[1].integer(),
          decode::Value<std::int64_t>{Codec::plain}(answer[2]),
          decode::Value<double>{Codec::plain}(answer[3])};
}

std::size_t estimate(Reply& answer) {
  const auto size = static_cast<double>(answer[0].integer());
  const auto iterations = static_cast<double>(answer[1].integer());
  const auto set_bits = static_cast<double>(answer[4].integer());
  if (set_bits >= size) return std::numeric_limits<std::size_t>::max();
  return static_cast<std::size_t>(std::llround(-size / iterations * std::log(1 - set_bits / size)));
}

}  // namespace redgrid::detail::bloom
