#include "collections/local_cache/store.hpp"

#include <algorithm>

namespace redgrid::detail::local_cache {

bool Store::find(std::string_view key, const std::type_info& type, Hit& hit) {
  const Probe probe(key);
  Shard& shard = shard_of(probe);
  const std::scoped_lock lock(shard.mutex);
  const auto found = shard.entries.find(probe);
  if (found == shard.entries.end()) return false;
  Entry& entry = **found;

  // Reading the clock would be a third of a hit.
  if (const Instant end = std::min(entry.expires, entry.idle_at); end < never) {
    const Instant now = Clock::now();
    if (now >= end) return false;
    entry.idle_at = now + max_idle_.load(std::memory_order_relaxed);
  }
  entry.read_lately = true;
  shard.hits.add();
  if (entry.decoded && *entry.type == type) {
    hit.decoded = entry.decoded;
  } else {
    hit.bytes = std::string(entry.bytes);
    hit.serial = entry.serial;
  }
  return true;
}

void Store::keep_decoded(std::string_view key, const std::type_info& type, const Hit& hit) {
  const Probe probe(key);
  Shard& shard = shard_of(probe);
  const std::scoped_lock lock(shard.mutex);
  const auto found = shard.entries.find(probe);
  if (found == shard.entries.end() || (*found)->serial != hit.serial || (*found)->decoded) return;
  (*found)->decoded = hit.decoded;
  (*found)->type = &type;
}

std::uint64_t Store::hits() const noexcept {
  std::uint64_t total = 0;
  for (const Shard& shard : shards_) total += shard.hits.value();
  return total;
}

void Store::configure(const LocalCacheOptions& options) {
  // A copy's deadlines are set when it is made.
  if (options.time_to_live < options_.time_to_live || options.max_idle < options_.max_idle) clear();
  options_ = options;
  max_idle_ = options.max_idle.nanoseconds();
  shrink_to(options.cache_size, options.cache_bytes);
}

void Store::put(const Hash& hash, std::string_view key, std::string_view bytes, Instant limit) {
  erase(hash);
  const std::size_t size = key.size() + bytes.size();
  if (options_.cache_size == 0 || size > options_.cache_bytes) return;
  shrink_to(options_.cache_size - 1, options_.cache_bytes - size);

  const auto entry = entries_.insert(
      entries_.end(), {.key = std::string(key),
                       .bytes = std::string(bytes),
                       .expires = std::min(limit, deadline_after(options_.time_to_live)),
                       .idle_at = deadline_after(options_.max_idle),
                       .serial = ++last_serial_,
                       .hash = hash});
  by_hash_.emplace(hash, entry);
  bytes_ += size;
  Shard& shard = shard_of(Probe(key));
  const std::scoped_lock lock(shard.mutex);
  shard.entries.insert(&*entry);
}

void Store::erase(const Hash& hash) {
  if (const auto found = by_hash_.find(hash); found != by_hash_.end()) erase(found->second);
}

void Store::clear() {
  while (!entries_.empty()) erase(entries_.begin());
}

std::vector<std::string> Store::keys() {
  const Instant now = Clock::now();
  std::vector<std::string> serving;
  for (const Entry& entry : entries_) {
    const std::scoped_lock lock(shard_of(Probe(entry.key)).mutex);
    if (now < std::min(entry.expires, entry.idle_at)) serving.push_back(entry.key);
  }
  return serving;
}

void Store::erase(Entries::iterator entry) {
  {
    Shard& shard = shard_of(Probe(entry->key));
    const std::scoped_lock lock(shard.mutex);
    shard.entries.erase(&*entry);
  }
  if (entry->decoded) retired_.push_back(std::move(entry->decoded));
  bytes_ -= entry->key.size() + entry->bytes.size();
  by_hash_.erase(entry->hash);
  entries_.erase(entry);
}

// A copy that has been read gets a second chance: nearly LRU, and a read reorders nothing.
void Store::shrink_to(std::size_t count, std::size_t bytes) {
  std::size_t chances = entries_.size();
  while (entries_.size() > count || bytes_ > bytes) {
    const auto oldest = entries_.begin();
    std::unique_lock lock(shard_of(Probe(oldest->key)).mutex);
    const bool spared = std::exchange(oldest->read_lately, false) && chances > 0;
    lock.unlock();
    if (spared) {
      --chances;
      entries_.splice(entries_.end(), entries_, oldest);
    } else {
      erase(oldest);
    }
  }
}

}  // namespace redgrid::detail::local_cache
