#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <redgrid/detail/handle.hpp>

/// The byte-level core of transactions. It sees every object as entries: a set's have empty
/// values, and a bucket has one, with an empty key.
namespace redgrid::detail::transaction {

/// One transaction's locks, reads and buffered writes.
class Unit;

/// How an object keeps its entries in Redis.
struct Store;
extern const Store bucket_store, set_store, set_cache_store;
extern const Store map_store, map_cache_store, local_cached_map_store;

/// An object's part in a transaction.
struct Membership {
  std::shared_ptr<Unit> unit;
  const Store* store;
};

/// An entry's value, or its absence.
using Stored = std::optional<std::string>;

/// How long a written entry lives, counted from the commit.
struct Limits {
  std::optional<std::chrono::milliseconds> ttl{};
  std::optional<std::chrono::milliseconds> max_idle{};
  /// Leaves the entry's limits as they are.
  bool kept = false;
};

inline Limits limits_of(std::optional<Ttl> ttl = {}) {
  return ttl ? Limits{ttl->length} : Limits();
}

/// What an entry must be for a change to apply.
enum class When : std::uint8_t {
  /// Anything, and the caller is not told what it was: this alone is no read.
  blindly,
  always,
  absent,
  present,
  equal,
};

/// A write to one entry. No value removes it.
struct Change {
  std::string key;
  Stored value;
  When when = When::always;
  std::string expected{};
  Limits limits{};
};

/// What an entry was, and whether a change applied to it.
struct Outcome {
  std::string key;
  Stored old;
  bool applied = false;
};
using Outcomes = std::vector<Outcome>;

/// Gives the entries as the transaction sees them.
Pending<Outcomes> read(const Scope& scope, Membership member, std::vector<std::string> keys);
/// Gives every entry that the transaction sees. All of them count as read, and so do absent ones.
Pending<Outcomes> read_all(const Scope& scope, Membership member);
/// Counts the entries that the transaction sees.
Pending<std::size_t> count(const Scope& scope, Membership member);
/// Locks the entries, and buffers the changes that apply.
Pending<Outcomes> write(const Scope& scope, Membership member, std::vector<Change> changes);

template <class Codecs>
struct Settings {
  Codecs codecs;
  Membership member;
};

/// What the objects inside a transaction are made of.
template <class View, class Codecs>
class Entries : public Handle<View, Settings<Codecs>> {
 public:
  using Handle<View, Settings<Codecs>>::Handle;

 protected:
  static constexpr auto applied = [](const Outcomes& all) { return all.front().applied; };
  static constexpr auto existed = [](const Outcomes& all) { return all.front().old.has_value(); };
  static constexpr auto how_many_existed = [](const Outcomes& all) {
    return static_cast<std::size_t>(std::count_if(
        all.begin(), all.end(), [](const Outcome& one) { return one.old.has_value(); }));
  };

  [[nodiscard]] const Codecs& codecs() const { return this->settings().codecs; }

  template <class Decode>
  [[nodiscard]] auto look_up(std::vector<std::string> keys, Decode decode) const {
    return this->deliver(read(this->scope(), this->settings().member, std::move(keys)),
                         std::move(decode));
  }

  template <class Decode>
  [[nodiscard]] auto look_up_all(Decode decode) const {
    return this->deliver(read_all(this->scope(), this->settings().member), std::move(decode));
  }

  [[nodiscard]] auto count_all() const {
    return this->deliver(count(this->scope(), this->settings().member), decode::itself);
  }

  template <class Decode>
  auto change_all(std::vector<Change> changes, Decode decode) const {
    return this->deliver(write(this->scope(), this->settings().member, std::move(changes)),
                         std::move(decode));
  }

  template <class Decode>
  auto change(Change one, Decode decode) const {
    std::vector<Change> changes;
    changes.push_back(std::move(one));
    return change_all(std::move(changes), std::move(decode));
  }
};

}  // namespace redgrid::detail::transaction
