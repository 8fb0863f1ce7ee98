#include <algorithm>
#include <atomic>
#include <charconv>
#include <cmath>
#include <limits>
#include <numbers>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <redgrid/detail/decode.hpp>
#include <redgrid/values/bloom_filter_core.hpp>

#include "codec/highway_hash.hpp"
#include "codec/number_text.hpp"
#include "connection/resp.hpp"
#include "executor/shortcut.hpp"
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

constexpr std::size_t hash_bytes = sizeof(Hash);

void pack_hash(const Hash& hash, std::string& packed) {
  for (const std::uint64_t word : hash) {
    for (int shift = 56; shift >= 0; shift -= 8) packed.push_back(static_cast<char>(word >> shift));
  }
}

// See bloom_probe.lua.
void pack_value(const Hash& hash, Shape shape, std::string& packed) {
  constexpr std::uint64_t without_sign = std::numeric_limits<std::int64_t>::max();
  pack_hash(hash, packed);
  std::uint64_t value = hash[0];
  for (std::uint32_t i = 1; i <= shape.hash_iterations; ++i) {
    pack_bit_index((value & without_sign) % shape.size, packed);
    value += hash[i % 2];
  }
}

// What the calls of `contains_one` have in common.
struct Assumption {
  std::string_view words;
  std::size_t hash_iterations = 0;
};

Assumption assumption_of(const Call& call) {
  std::string_view rest = call.words(Call::Part::shared).bytes;
  resp::take_bulk(rest);
  Assumption assumption{rest};
  resp::take_bulk(rest);
  const std::string_view digits = resp::take_bulk(rest);
  std::from_chars(digits.data(), digits.data() + digits.size(), assumption.hash_iterations);
  return assumption;
}

std::string_view packed_value_of(const Call& call) {
  std::string_view words = call.words(Call::Part::own).bytes;
  return resp::take_bulk(words);
}

void write_bitfield(WriteBuffer& out, Shortcut::Calls calls, std::size_t iterations) {
  resp::begin_command(out, 2 + 3 * iterations * calls.size());
  resp::bulk(out, "BITFIELD_RO");
  resp::bulk(out, calls.front()->target().key);
  for (const auto& call : calls) {
    for (auto indexes = packed_value_of(*call).substr(hash_bytes); !indexes.empty();) {
      resp::raw(out, "$3\r\nGET\r\n$2\r\nu1\r\n");
      resp::bulk(out, take_bit_index(indexes));
    }
  }
}

void write_verification(WriteBuffer& out, Shortcut::Calls calls, const Assumption& assumption) {
  std::string hashes;
  for (const auto& call : calls) hashes.append(packed_value_of(*call).substr(0, hash_bytes));
  resp::begin_command(out, 9);
  resp::bulk(out, "EVAL");
  resp::bulk(out, lua::bloom_probe.source);
  resp::bulk(out, "2");
  resp::raw(out, calls.front()->words(Call::Part::keys).bytes);
  resp::bulk(out, "verify");
  resp::raw(out, assumption.words);
  resp::bulk(out, hashes);
}

// Reading bits through Lua costs the server twice as much. So BITFIELD_RO reads them, and in the
// same atomic step the script checks the assumption, and answers if that was wrong.
std::size_t write_bit_reads(WriteBuffer& out, Shortcut::Calls calls) {
  // Fewer do not pay for the script's body, and a longer BITFIELD costs more for each bit.
  constexpr std::size_t group = 16;
  if (calls.size() < group) return 0;
  const Assumption assumption = assumption_of(*calls.front());
  std::size_t groups = 0;
  resp::command(out, {"MULTI"});
  for (std::size_t done = 0; done < calls.size(); done += group, ++groups) {
    write_bitfield(out, calls.subspan(done, std::min(group, calls.size() - done)),
                   assumption.hash_iterations);
  }
  write_verification(out, calls, assumption);
  resp::command(out, {"EXEC"});
  return groups + 3;
}

Reply answer_from_bits(Reply& block, Shortcut::Calls calls) {
  Reply& verification = block[block.elements().size() - 1];
  if (!verification.is_nil()) return std::move(verification);
  block.elements().pop_back();
  const std::size_t iterations = assumption_of(*calls.front()).hash_iterations;
  std::vector<Reply> answers;
  answers.reserve(calls.size());
  for (Reply& bits : block.elements()) {
    if (bits.is_error()) return std::move(bits);
    for (std::size_t first = 0; first < bits.elements().size(); first += iterations) {
      std::int64_t all_set = 1;
      for (std::size_t i = 0; i < iterations; ++i) all_set &= bits[first + i].integer();
      answers.emplace_back(all_set);
    }
  }
  return Reply(std::move(answers));
}

constexpr Shortcut bit_reads{write_bit_reads, answer_from_bits};

constexpr Command probing(Effect effect, const Shortcut* shortcut = nullptr) {
  return {.script = &lua::bloom_probe,
          .effect = effect,
          .merge = Merge::same_keys,
          .split = Split::element,
          .shortcut = shortcut,
          .frame = add_config_key};
}

// For one value, when the shape is known.
constexpr Command contains_one = probing(Effect::read, &bit_reads);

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
  constexpr std::size_t most_bytes_a_bit = 11;
  std::string packed;
  packed.reserve(hashes.size() * (hash_bytes + most_bytes_a_bit * shape.hash_iterations));
  for (const Hash& hash : hashes) pack_value(hash, shape, packed);
  const bool reads_one = command.reads() && hashes.size() == 1 && shape.size > 0;
  return CallBuilder(scope, reads_one ? contains_one : command)
      .shared(command.reads() ? "contains" : "add")
      .shared(std::int64_t{shape.size})
      .shared(std::int64_t{shape.hash_iterations})
      .arg(packed)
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
