#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <string_view>
#include <vector>

#include <redgrid/object.hpp>
#include <redgrid/scan.hpp>
#include <redgrid/values/bit_set_core.hpp>
#include <redgrid/values/bucket_core.hpp>
#include <redgrid/values/sibling.hpp>

namespace redgrid {

/// Up to 2^32 bits in a Redis string, shared with Java's `RBitSet`. Bits that were never set are
/// clear. As a range, it is the indexes of its set bits in order.
template <class View>
class BasicBitSet : public detail::Viewable<BasicBitSet<View>, Object<View>> {
  using Base = detail::Viewable<BasicBitSet, Object<View>>;
  template <class T>
  using Return = typename View::template Return<T>;
  using Index = std::uint64_t;
  using IndexList = std::initializer_list<Index>;
  using NameList = std::initializer_list<std::string_view>;

 public:
  using Base::Base;
  BasicBitSet(const Client& client, std::string_view name)
      : Base({client, detail::bit_set::kind, name}, {}) {}

  /// Whether the bit is set.
  [[nodiscard]] Return<bool> get(Index index) const {
    return this->deliver(detail::bit_set::get(this->scope(), index), detail::decode::flag);
  }
  /// Gives the bit a value, and returns the old one.
  Return<bool> set(Index index, bool value = true) const {
    return this->deliver(detail::bit_set::set(this->scope(), index, value), detail::decode::flag);
  }
  /// Clears the bit, and returns whether it was set.
  Return<bool> clear(Index index) const { return set(index, false); }
  /// Clears every bit, by deleting the set.
  Return<void> clear() const {
    return this->deliver(detail::object::del(this->scope()), detail::decode::nothing);
  }

  /// The bits at a range of indexes, in one step.
  template <class Indexes = IndexList>
  [[nodiscard]] Return<std::vector<bool>> get_all(Indexes&& indexes) const {
    return this->deliver(detail::bit_set::get_all(this->scope(), listed(indexes)),
                         [](const Reply& reply) {
                           std::vector<bool> bits;
                           for (const Reply& bit : reply.elements())
                             bits.push_back(bit.integer() != 0);
                           return bits;
                         });
  }
  /// Gives the bits at a range of indexes a value, in one step.
  template <class Indexes = IndexList>
  Return<void> set_all(Indexes&& indexes, bool value = true) const {
    return this->deliver(detail::bit_set::set_all(this->scope(), listed(indexes), value),
                         detail::decode::nothing);
  }

  /// Gives a value to the bits from `from` up to but excluding `to`.
  Return<void> set_range(Index from, Index to, bool value = true) const {
    return this->deliver(detail::bit_set::set_range(this->scope(), from, to, value),
                         detail::decode::nothing);
  }
  Return<void> clear_range(Index from, Index to) const { return set_range(from, to, false); }

  /// The number of set bits.
  [[nodiscard]] Return<std::size_t> cardinality() const {
    return this->deliver(this->call(detail::bit_set::cardinality), detail::decode::count);
  }
  /// The index of the highest set bit plus one; zero if none is set.
  [[nodiscard]] Return<std::size_t> length() const {
    return this->deliver(this->call(detail::bit_set::length), detail::decode::count);
  }
  /// The number of stored bits, which is a multiple of eight.
  [[nodiscard]] Return<std::size_t> size() const {
    return this->deliver(this->call(detail::bucket::size),
                         [](const Reply& bytes) { return detail::decode::count(bytes) * 8; });
  }
  /// The stored bytes. Bit 0 is the top bit of the first.
  [[nodiscard]] Return<Bytes> to_byte_array() const {
    return this->deliver(this->call(detail::bucket::get), [](Reply& reply) {
      return detail::decode::Optional<Bytes>{Codec::plain}(reply).value_or(Bytes());
    });
  }

  /// Java's `and`: keeps the bits that the sets of these names all have too.
  template <class Names = NameList>
  Return<void> and_with(Names&& names) const {
    return combine("AND", names);
  }
  /// Java's `or`: sets the bits that any of the sets of these names has.
  template <class Names = NameList>
  Return<void> or_with(Names&& names) const {
    return combine("OR", names);
  }
  /// Java's `xor`: flips the bits that an odd number of the sets of these names have.
  template <class Names = NameList>
  Return<void> xor_with(Names&& names) const {
    return combine("XOR", names);
  }
  /// Java's `not`: flips all `size()` bits.
  Return<void> flip() const { return combine("NOT", NameList()); }

  /// The signed integer of `width` bits, 64 at most, that begins at bit `offset`.
  [[nodiscard]] Return<std::int64_t> get_signed(unsigned width, Index offset) const {
    return get_field({true, width, offset});
  }
  /// Sets that integer, and returns the old one.
  Return<std::int64_t> set_signed(unsigned width, Index offset, std::int64_t value) const {
    return change_field({true, width, offset}, "SET", value);
  }
  /// Adds to that integer, which wraps around, and returns the sum.
  Return<std::int64_t> increment_and_get_signed(unsigned width, Index offset,
                                                std::int64_t amount) const {
    return change_field({true, width, offset}, "INCRBY", amount);
  }

  /// The same three for an unsigned integer, of 63 bits at most.
  [[nodiscard]] Return<std::int64_t> get_unsigned(unsigned width, Index offset) const {
    return get_field({false, width, offset});
  }
  Return<std::int64_t> set_unsigned(unsigned width, Index offset, std::int64_t value) const {
    return change_field({false, width, offset}, "SET", value);
  }
  Return<std::int64_t> increment_and_get_unsigned(unsigned width, Index offset,
                                                  std::int64_t amount) const {
    return change_field({false, width, offset}, "INCRBY", amount);
  }

  /// The indexes of the set bits in the next stretch of the set.
  [[nodiscard]] Return<Page<Index>> scan(Cursor cursor = {}) const {
    return this->deliver(detail::bit_set::scan(this->scope(), cursor), [cursor](Reply& reply) {
      return detail::bit_set::scanned(cursor, reply);
    });
  }

  /// Begins a `scan` as an input range.
  [[nodiscard]] ScanIterator<Index> begin() const
    requires view::Synchronous<View>
  {
    return ScanIterator<Index>([bits = this->async()](Cursor cursor) { return bits.scan(cursor); });
  }
  [[nodiscard]] std::default_sentinel_t end() const noexcept { return {}; }

 private:
  static constexpr auto field_value = [](const Reply& reply) { return reply[0].integer(); };

  static std::vector<Index> listed(auto& indexes) {
    std::vector<Index> list;
    for (auto&& index : indexes) list.push_back(static_cast<Index>(index));
    return list;
  }

  auto combine(std::string_view operation, auto&& names) const {
    auto call = detail::bit_set::combine(this->scope(), operation);
    for (auto&& name : names) call.arg(detail::sibling_key(this->scope(), name));
    return this->deliver(call, detail::decode::nothing);
  }

  auto get_field(detail::bit_set::Field field) const {
    return this->deliver(detail::bit_set::get_field(this->scope(), field), field_value);
  }
  auto change_field(detail::bit_set::Field field, std::string_view verb,
                    std::int64_t operand) const {
    return this->deliver(detail::bit_set::change_field(this->scope(), field, verb, operand),
                         field_value);
  }
};

/// The bit set in the blocking view.
using RBitSet = BasicBitSet<view::Blocking>;

}  // namespace redgrid

template <class View>
inline constexpr bool std::ranges::disable_sized_range<redgrid::BasicBitSet<View>> = true;
