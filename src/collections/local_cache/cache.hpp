#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <typeinfo>
#include <utility>
#include <vector>

#include "collections/local_cache/message.hpp"
#include "collections/local_cache/own_writes.hpp"
#include "collections/local_cache/store.hpp"
#include "executor/subscriber.hpp"

namespace redgrid::detail::local_cache {

/// One read from Redis, and those who wait for it.
struct Fetch {
  /// Given the ended call, and where in its reply the value is.
  using Tell = Function<void(const Call&, std::size_t)>;
  struct Waiter {
    /// Which of `keys` it wants.
    std::size_t index;
    Tell tell;
  };

  Nanoseconds timeout;
  Instant began;
  std::vector<std::pair<Hash, std::string>> keys{};
  std::vector<Waiter> waiters{};
};

/// Decides what may be in the store: a value is kept only if the subscription has been live, and
/// nothing has been said of its key, ever since before it was read. Thread-safe.
class Cache final : public std::enable_shared_from_this<Cache>, Subscriber::Listener {
 public:
  explicit Cache(const Target& map);

  void configure(const LocalCacheOptions& options);
  [[nodiscard]] LocalCacheOptions options();
  /// Subscribes, unless that has been done.
  void listen();
  [[nodiscard]] bool live() const { return live_; }
  /// Unsubscribes and lets go of everything, for good.
  void close();

  bool find(std::string_view key, const std::type_info& type, Hit& hit) {
    return !engine_.refusal() && store_.find(key, type, hit);
  }
  void keep_decoded(std::string_view key, const std::type_info& type, const Hit& hit) {
    store_.keep_decoded(key, type, hit);
  }
  [[nodiscard]] std::vector<std::string> keys();
  [[nodiscard]] std::uint64_t hits() const noexcept { return store_.hits(); }

  /// Has `tell` told of a key by a fetch that is under way, if one will do, and else by `fetch`.
  void want(std::string_view key, Fetch& fetch, Fetch::Tell tell);
  /// Ends a fetch, and keeps what it may of the reply, if there is one. Nobody joins it afterwards.
  void land(const Fetch& fetch, const Reply* reply);

  /// A name for the message of a new write.
  [[nodiscard]] Sender next_sender() { return {id_, ++last_write_}; }
  /// Drops the keys, or `whole_map`, which a write of this client is about.
  void note_write(std::span<const Hash> hashes, std::uint64_t id, const OwnWrites::Write& write);

 private:
  class Lock;
  /// A Java transaction's request not to cache what it is about to write.
  struct Ban {
    Instant until;
    /// Sorted.
    std::vector<Hash> hashes;
  };
  struct Place {
    Fetch* fetch;
    std::size_t index;
  };

  void on_live() override;
  void on_gap() override;
  void on_message(std::string_view channel, const std::string& bytes) override;
  void on_failed(const Error& cause) override;

  void apply(const Message& message);
  void drop(const Hash& hash);
  [[nodiscard]] bool banned(const Hash& hash);

  Engine& engine_;
  const std::string key_;
  const Channel channel_;
  const std::uint64_t id_;
  std::atomic<std::uint64_t> last_write_{0};
  std::atomic<bool> live_{false};

  std::mutex listening_mutex_;  // taken before the subscriber's lock, and that before `mutex_`
  std::atomic<bool> listening_{false};
  std::atomic<bool> closed_{false};

  std::mutex mutex_;  // guards this group, but for the store's reads
  Store store_;
  /// The keys being fetched whose values will be fit to keep.
  std::map<Hash, Place> fetching_;
  OwnWrites writes_;
  std::map<std::string, Ban> bans_;
  /// When the map itself expires, once a fetch has found out.
  std::optional<Instant> map_expires_;
  bool failure_logged_ = false;
};

/// The cache of a map, if this client has one.
std::shared_ptr<Cache> existing_cache(Engine& engine, const std::string& key);

/// The hits of all the caches that a client has had.
std::uint64_t total_hits(Engine& engine);

/// Answers a Java peer that waits to hear that its clear or disable has been obeyed.
void acknowledge(const Scope& map, Message::Type type, const std::string& request);

}  // namespace redgrid::detail::local_cache
