#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <redgrid/detail/encode.hpp>
#include <redgrid/object.hpp>
#include <redgrid/values/bloom_filter_core.hpp>

namespace redgrid {

/// A set that may claim a value that it lacks, but never denies one that it has. It is bit for bit
/// Java's `RBloomFilter`. Until `try_init`, its methods give `Errc::not_configured`.
template <class T, class View = view::Blocking>
class RBloomFilter : public detail::Viewable<RBloomFilter<T, View>, Object<View, Coder<T>>> {
  using Base = detail::Viewable<RBloomFilter, Object<View, Coder<T>>>;
  template <class U>
  using Return = typename View::template Return<U>;
  using Hash = detail::bloom::Hash;
  using Setup = detail::bloom::Setup;

 public:
  using Base::Base;
  RBloomFilter(const Client& client, std::string_view name)
      : RBloomFilter(client, name, detail::default_codec(client)) {}
  /// With a codec other than the client's.
  RBloomFilter(const Client& client, std::string_view name, Coder<T> codec)
      : Base({client, detail::bloom::kind, name}, std::move(codec)) {}

  /// Sizes the filter so that, holding `expected_insertions` values, it wrongly claims another
  /// with `false_probability`. False if it has been set up already, and then that setup holds.
  Return<bool> try_init(std::int64_t expected_insertions, double false_probability) const {
    return this->deliver(
        detail::bloom::try_init(this->scope(), expected_insertions, false_probability),
        detail::decode::flag);
  }

  /// Adds a value; false if the filter claimed it already.
  Return<bool> add(const T& value) const {
    const Hash hash = hash_of(value);
    return probe<bool>(detail::bloom::add, {&hash, 1});
  }

  /// Adds a range of values in one step, and returns how many the filter did not claim already.
  template <class Values = std::initializer_list<T>>
  Return<std::size_t> add_all(Values&& values) const {
    return probe<std::size_t>(detail::bloom::add, hashes_of(values));
  }

  /// Whether the value may have been added.
  [[nodiscard]] Return<bool> contains(const T& value) const {
    const Hash hash = hash_of(value);
    return probe<bool>(detail::bloom::contains, {&hash, 1});
  }

  /// How many of a range of values may have been added: Java's `contains` of a collection.
  template <class Values = std::initializer_list<T>>
  [[nodiscard]] Return<std::size_t> count_contained(Values&& values) const {
    return probe<std::size_t>(detail::bloom::contains, hashes_of(values));
  }

  /// An estimate of how many values have been added; the largest `size_t` if every bit is set.
  [[nodiscard]] Return<std::size_t> count() const {
    return this->deliver(this->call(detail::bloom::describe).arg("count"),
                         &detail::bloom::estimate);
  }

  /// The number of bits.
  [[nodiscard]] Return<std::int64_t> get_size() const { return setting(&Setup::size); }
  /// The number of bits that stand for each value.
  [[nodiscard]] Return<std::int64_t> get_hash_iterations() const {
    return setting(&Setup::hash_iterations);
  }
  /// What `try_init` was given.
  [[nodiscard]] Return<std::int64_t> get_expected_insertions() const {
    return setting(&Setup::expected_insertions);
  }
  [[nodiscard]] Return<double> get_false_probability() const {
    return setting(&Setup::false_probability);
  }

 private:
  [[nodiscard]] Hash hash_of(const T& value) const {
    return detail::bloom::hash_of(detail::encode_for(this->scope(), this->settings(), value));
  }

  [[nodiscard]] std::vector<Hash> hashes_of(auto& values) const {
    std::vector<Hash> hashes;
    for (auto&& value : values) hashes.push_back(hash_of(detail::as_value<T>(value)));
    return hashes;
  }

  template <class Count>
  auto probe(const detail::Command& command, std::span<const Hash> hashes) const {
    return this->deliver(detail::bloom::probe(this->scope(), command, hashes),
                         [scope = this->scope()](const Reply& answer) {
                           return static_cast<Count>(detail::bloom::tally(scope, answer));
                         });
  }

  template <class Value>
  auto setting(Value Setup::* wanted) const {
    return this->deliver(this->call(detail::bloom::describe), [wanted](Reply& answer) -> Value {
      return detail::bloom::setup_of(answer).*wanted;
    });
  }
};

}  // namespace redgrid
