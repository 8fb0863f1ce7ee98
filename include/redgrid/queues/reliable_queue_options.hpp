#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include <redgrid/config.hpp>
#include <redgrid/duration.hpp>

namespace redgrid {

/// The settings of one `RReliableQueue` handle.
struct ReliableQueueOptions {
  /// How long a received message stays hidden once its consumer has died. The default is the
  /// client's `lock_watchdog_timeout`.
  std::optional<Lease> visibility{};
  /// After this many failed deliveries, a message that this handle added becomes a dead letter.
  /// Zero is no limit.
  std::uint32_t delivery_limit = 10;
};

/// How one message is added to an `RReliableQueue`.
struct MessageOptions {
  /// Nobody receives it earlier.
  Delay delay{Duration()};
  /// Higher ones are received first.
  std::uint8_t priority = 0;
  /// In place of the handle's.
  std::optional<std::uint32_t> delivery_limit{};
  /// Unless it is empty, further messages with this id are refused for `deduplication_window`.
  std::string deduplication_id{};
  Ttl deduplication_window{std::chrono::minutes(5)};
};

/// How `RReliableQueue::consume` works.
struct ConsumerOptions {
  /// How many handlers may run at once, each on a thread of the consumer's own: 1 to 10,000.
  std::size_t concurrency = 1;
  /// How many more messages are received ahead: up to 10,000. By default some are while the
  /// handler proves very quick, and they go back unless they begin within 10 ms.
  std::optional<std::size_t> prefetch{};
  /// How long a message waits after its handler threw.
  Backoff retry_delay{std::chrono::seconds(1), std::chrono::minutes(1)};
};

/// How many messages of an `RReliableQueue` are in each state.
struct MessageCounts {
  std::size_t ready = 0;
  std::size_t delayed = 0;
  std::size_t unacknowledged = 0;

  friend bool operator==(const MessageCounts&, const MessageCounts&) = default;
};

}  // namespace redgrid
