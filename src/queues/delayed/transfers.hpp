#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "coordination/sweeper.hpp"
#include "executor/subscriber.hpp"

namespace redgrid::detail::delayed {

/// The set of a destination's members, by due time.
std::string schedule_key(const Target& destination);
/// Where a new earliest time is announced.
Channel channel_of(const Target& destination);

/// The delayed queues that a client has opened. The sweeper moves their elements; this listens for
/// the times that are announced.
class Transfers final : public Service {
 public:
  /// Keeps a queue open for as long as a copy exists, unless it is destroyed.
  using Opened = std::shared_ptr<void>;

  explicit Transfers(Engine& engine);

  /// `offers` is the list of members, which stands for the delayed queue.
  [[nodiscard]] Opened open(const Scope& offers, const Scope& destination);
  void destroy(const std::string& offers_key);

 private:
  /// How many stay open without a handle. The sweeper still empties one that has been closed.
  static constexpr std::size_t max_open = 1000;

  struct Queue final : Subscriber::Listener {
    Queue(Sweeper& owner, std::string offers_key, Channel announcements)
        : sweeper(owner), key(std::move(offers_key)), channel(std::move(announcements)) {}

    // The time itself is of no use: only the server's clock can say how far off it is.
    void on_message(std::string_view /*channel*/, const std::string& /*time*/) override {
      sweeper.hasten(key);
    }
    void on_live() override { sweeper.hasten(key); }
    void on_failed(const Error& /*cause*/) override {}  // re-checks go on meanwhile

    Sweeper& sweeper;
    const std::string key;
    const Channel channel;
    std::string way;
    Sweeper::Pin pin;
    const Opened opened = std::make_shared<char>();
  };
  using Queues = std::list<Queue>;

  void make_room();
  void remove(Queues::iterator queue);

  Subscriber& subscriber_;
  Sweeper& sweeper_;

  // Recursive, because replacing a slicer may destroy a comparator, and so run user code.
  std::recursive_mutex mutex_;  // guards this group
  Queues by_last_opening_;
  std::unordered_map<std::string, Queues::iterator> by_key_;
};

}  // namespace redgrid::detail::delayed
