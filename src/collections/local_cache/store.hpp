#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <typeinfo>
#include <utility>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include <redgrid/collections/local_cache_core.hpp>

#include "collections/local_cache/message.hpp"
#include "core/counter.hpp"
#include "core/time.hpp"

namespace redgrid::detail::local_cache {

/// The copies, within their bounds. A read locks only its key's shard.
class Store {
 public:
  using Values = std::vector<std::shared_ptr<const void>>;

  // From any thread.

  bool find(std::string_view key, const std::type_info& type, Hit& hit);
  void keep_decoded(std::string_view key, const std::type_info& type, const Hit& hit);
  /// How often `find` has found.
  [[nodiscard]] std::uint64_t hits() const noexcept;

  // From one thread at a time.

  [[nodiscard]] const LocalCacheOptions& options() const { return options_; }
  void configure(const LocalCacheOptions& options);
  /// The copy serves until `limit` at most.
  void put(const Hash& hash, std::string_view key, std::string_view bytes, Instant limit);
  void erase(const Hash& hash);
  void clear();
  [[nodiscard]] std::vector<std::string> keys();
  /// The decoded values of the erased copies. Their destructors are user code.
  [[nodiscard]] Values take_retired() { return std::exchange(retired_, {}); }

 private:
  struct Entry {
    std::string key;
    std::string bytes;
    Instant expires;
    // The shard's lock guards this group.
    Instant idle_at;
    bool read_lately = false;
    std::shared_ptr<const void> decoded{};
    const std::type_info* type = nullptr;

    std::uint64_t serial;
    Hash hash;
  };
  using Entries = std::list<Entry>;

  // A key that has been hashed, once, for both its shard and its place there.
  struct Probe {
    explicit Probe(std::string_view text) : key(text), hash(std::hash<std::string_view>()(text)) {}
    std::string_view key;
    std::size_t hash;
  };
  struct ByKey {
    using is_transparent = void;
    std::size_t operator()(const Probe& probe) const { return probe.hash; }
    std::size_t operator()(const Entry* entry) const { return Probe(entry->key).hash; }
    bool operator()(const Probe& probe, const Entry* entry) const {
      return probe.key == entry->key;
    }
    bool operator()(const Entry* left, const Entry* right) const { return left == right; }
  };
  struct alignas(64) Shard {
    std::mutex mutex;
    Counter<Writers::in_turn> hits;
    boost::unordered_flat_set<Entry*, ByKey, ByKey> entries;
  };

  Shard& shard_of(const Probe& probe) { return shards_[probe.hash % shards_.size()]; }
  void erase(Entries::iterator entry);
  void shrink_to(std::size_t count, std::size_t bytes);

  std::array<Shard, 32> shards_;
  std::atomic<Nanoseconds> max_idle_{Duration::forever().nanoseconds()};

  LocalCacheOptions options_;
  /// The next to be evicted comes first.
  Entries entries_;
  boost::unordered_flat_map<Hash, Entries::iterator> by_hash_;
  std::size_t bytes_ = 0;
  std::uint64_t last_serial_ = 0;
  Values retired_;
};

}  // namespace redgrid::detail::local_cache
