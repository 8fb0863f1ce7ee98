#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <utility>

#include "collections/local_cache/cache.hpp"

namespace redgrid::detail::local_cache {
namespace {

// Beyond this many caches, those that have been without a handle longest are closed.
constexpr std::size_t kept_caches = 256;

class Registry final : public Service {
 public:
  // The subscriber must outlast this service.
  explicit Registry(Engine& engine) : engine_(engine) { engine.service<Subscriber>(); }

  std::shared_ptr<Cache> find(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = by_key_.find(key);
    return found == by_key_.end() ? nullptr : found->second->second;
  }

  std::shared_ptr<Cache> open(const Target& map) {
    std::unique_lock lock(mutex_);
    if (engine_.stopping()) return std::make_shared<Cache>(map);
    if (const auto found = by_key_.find(map.key); found != by_key_.end()) {
      caches_.splice(caches_.end(), caches_, found->second);
      return found->second->second;
    }
    auto cache = std::make_shared<Cache>(map);
    by_key_.emplace(map.key, caches_.emplace(caches_.end(), map.key, cache));
    const Caches spare = take_spare();
    past_hits_ += hits_of(spare);
    lock.unlock();
    close_all(spare);
    return cache;
  }

  std::uint64_t hits() {
    const std::scoped_lock lock(mutex_);
    return past_hits_ + hits_of(caches_);
  }

  void stop() override {
    std::unique_lock lock(mutex_);
    by_key_.clear();
    const Caches all = std::exchange(caches_, {});
    past_hits_ += hits_of(all);
    lock.unlock();
    close_all(all);
  }

 private:
  using Caches = std::list<std::pair<std::string, std::shared_ptr<Cache>>>;

  static void close_all(const Caches& caches) {
    for (const auto& [key, cache] : caches) cache->close();
  }

  static std::uint64_t hits_of(const Caches& caches) {
    std::uint64_t total = 0;
    for (const auto& [key, cache] : caches) total += cache->hits();
    return total;
  }

  // Looks at a few for each new one, and so keeps up at a constant cost.
  Caches take_spare() {
    Caches spare;
    for (int looks = 4; looks > 0 && caches_.size() > kept_caches; --looks) {
      const auto oldest = caches_.begin();
      const bool unused = oldest->second.use_count() == 1;
      if (unused) by_key_.erase(oldest->first);
      Caches& destination = unused ? spare : caches_;
      destination.splice(destination.end(), caches_, oldest);
    }
    return spare;
  }

  Engine& engine_;
  std::mutex mutex_;
  /// The most recently opened comes last.
  Caches caches_;
  std::unordered_map<std::string, Caches::iterator> by_key_;
  /// Those of the caches that have been closed.
  std::uint64_t past_hits_ = 0;
};

}  // namespace

std::shared_ptr<Cache> existing_cache(Engine& engine, const std::string& key) {
  return engine.refusal() ? nullptr : engine.service<Registry>().find(key);
}

std::uint64_t total_hits(Engine& engine) { return engine.service<Registry>().hits(); }

std::shared_ptr<Cache> cache_of(const Scope& map) {
  Engine& engine = engine_of(map);
  // A client that refuses every call gets a cache that is never used.
  if (engine.refusal()) return std::make_shared<Cache>(*map.target);
  return engine.service<Registry>().open(*map.target);
}

std::shared_ptr<Cache> open(const Scope& scope, const LocalCacheOptions& options) {
  auto cache = cache_of(scope);
  cache->configure(options);
  return cache;
}

}  // namespace redgrid::detail::local_cache
