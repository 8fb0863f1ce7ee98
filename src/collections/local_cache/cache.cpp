#include "collections/local_cache/cache.hpp"

#include <algorithm>
#include <utility>

#include "codec/highway_hash.hpp"
#include "collections/local_cache/invalidation.hpp"

namespace redgrid::detail::local_cache {

using State = OwnWrites::State;

// Holds the mutex, and afterwards has the dropped values destroyed where user code may run.
class Cache::Lock {
 public:
  explicit Lock(Cache& cache) : cache_(cache), lock_(cache.mutex_) {}
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() {
    Store::Values retired = cache_.store_.take_retired();
    lock_.unlock();
    if (!retired.empty() && EventLoop::current() != nullptr) {
      cache_.engine_.callbacks.post([retired = std::move(retired)] {});
    }
  }

 private:
  Cache& cache_;
  std::unique_lock<std::mutex> lock_;
};

Cache::Cache(const Target& map)
    : engine_(*map.engine),
      key_(map.key),
      channel_{Channel::Type::automatic, channel_of(map)},
      id_(hash128(engine_.unique_id())[0]) {}

void Cache::configure(const LocalCacheOptions& options) {
  const Lock lock(*this);
  store_.configure(options);
}

LocalCacheOptions Cache::options() {
  const Lock lock(*this);
  return store_.options();
}

std::vector<std::string> Cache::keys() {
  if (engine_.refusal()) return {};
  const Lock lock(*this);
  return store_.keys();
}

void Cache::listen() {
  if (live_) return;
  const std::scoped_lock lock(listening_mutex_);
  if (closed_ || listening_.exchange(true)) return;
  engine_.service<Subscriber>().add(channel_, *this);
}

void Cache::close() {
  {
    const std::scoped_lock lock(listening_mutex_);
    closed_ = true;
    if (listening_.exchange(false)) engine_.service<Subscriber>().remove(channel_, *this, {});
  }
  on_gap();
  const Lock lock(*this);
  writes_.prune(State::running);  // each refers to the engine, which owns this
}

void Cache::want(std::string_view key, Fetch& fetch, Fetch::Tell tell) {
  const Hash hash = hash128(key);
  Place place{&fetch, fetch.keys.size()};
  const Lock lock(*this);
  if (live_ && writes_.state_of(hash) != State::running && !banned(hash)) {
    const Place& first = fetching_.try_emplace(hash, place).first->second;
    if (first.fetch->timeout == fetch.timeout) place = first;
  }
  if (place.fetch == &fetch && place.index == fetch.keys.size()) fetch.keys.emplace_back(hash, key);
  place.fetch->waiters.push_back({place.index, std::move(tell)});
}

void Cache::land(const Fetch& fetch, const Reply* reply) {
  const Lock lock(*this);
  for (std::size_t i = 0; i < fetch.keys.size(); ++i) {
    const auto& [hash, key] = fetch.keys[i];
    const auto place = fetching_.find(hash);
    if (place == fetching_.end() || place->second.fetch != &fetch) continue;
    fetching_.erase(place);
    if (reply == nullptr) continue;

    const Milliseconds left(reply->elements().back().integer());
    // Java announces no expiry, and the copies made before it have no deadline.
    if (left >= 0ms && map_expires_ == never) store_.clear();
    map_expires_ = left < 0ms ? never : fetch.began + Duration(left).nanoseconds();
    if ((*reply)[i].is_text()) store_.put(hash, key, (*reply)[i].text(), *map_expires_);
  }
}

void Cache::note_write(std::span<const Hash> hashes, std::uint64_t id,
                       const OwnWrites::Write& write) {
  const Lock lock(*this);
  if (closed_) return;
  OwnWrites::Write noted = write;
  if (!listening_) noted.patience = Instant();  // no message will come
  for (const Hash& hash : hashes) {
    drop(hash);
    writes_.add(hash, id, noted);
  }
}

void Cache::on_live() {
  const Lock lock(*this);
  live_ = true;
  failure_logged_ = false;
}

void Cache::on_gap() {
  const Lock lock(*this);
  live_ = false;
  drop(whole_map);
}

void Cache::on_failed(const Error& cause) {
  const Lock lock(*this);
  if (std::exchange(failure_logged_, true)) return;
  engine_.log(LogLevel::warning,
              std::string("a local cache is off until it can subscribe: ") + cause.what());
}

void Cache::on_message(std::string_view /*channel*/, const std::string& bytes) {
  Message message = read_message(bytes);
  if (message.whole) message.hashes = {whole_map};
  apply(message);
  if (!message.request.empty() && message.type != Message::Type::enable) {
    engine_.loop.post(
        [&engine = engine_, key = key_, type = message.type, request = std::move(message.request)] {
          acknowledge(make_scope(engine, kind, key), type, request);
        });
  }
}

void Cache::apply(const Message& message) {
  const Lock lock(*this);
  for (std::size_t i = 0; i < message.hashes.size(); ++i) {
    const Hash& hash = message.hashes[i];
    // What has been fetched since a write that is still awaited is at least as new as that.
    const bool known = message.sender.cache == id_ && writes_.hear(hash, message.sender.write);
    if (!known) drop(hash);
    if (message.type == Message::Type::update && map_expires_ &&
        writes_.state_of(hash) == State::settled && !banned(hash)) {
      store_.put(hash, message.entries[2 * i], message.entries[2 * i + 1], *map_expires_);
    }
  }
  if (message.type == Message::Type::enable) bans_.erase(message.request);
  if (message.type == Message::Type::disable) {
    Ban& ban = bans_[message.request];
    ban.until = deadline_after(message.timeout);
    ban.hashes.insert(ban.hashes.end(), message.hashes.begin(), message.hashes.end());
    std::ranges::sort(ban.hashes);
  }
}

void Cache::drop(const Hash& hash) {
  if (hash == whole_map) {
    store_.clear();
    fetching_.clear();
    map_expires_.reset();
  } else {
    store_.erase(hash);
    fetching_.erase(hash);
  }
}

bool Cache::banned(const Hash& hash) {
  std::erase_if(bans_, [](const auto& ban) { return ban.second.until <= Clock::now(); });
  return std::ranges::any_of(bans_, [&hash](const auto& ban) {
    return std::ranges::binary_search(ban.second.hashes, whole_map) ||
           std::ranges::binary_search(ban.second.hashes, hash);
  });
}

}  // namespace redgrid::detail::local_cache
