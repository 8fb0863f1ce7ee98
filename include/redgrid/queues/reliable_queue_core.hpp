#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <redgrid/detail/call_builder.hpp>
#include <redgrid/duration.hpp>
#include <redgrid/queues/reliable_queue_options.hpp>
#include <redgrid/subscription.hpp>

/// The byte-level core of `RReliableQueue`.
namespace redgrid::detail::reliable {

class Claim;

/// What becomes of a received message.
enum class Verdict : std::uint8_t { acknowledge, reject, release, dead_letter };

/// A received message, and the duty to settle it. Its lease is renewed until then. Destroyed
/// unsettled, it is rejected, or only released if it was never handed over.
class Delivery {
 public:
  Delivery() = default;
  /// Takes up an element of a receive's reply.
  Delivery(const Scope& queue, std::optional<Lease> visibility,
           std::chrono::steady_clock::time_point asked, std::string element);

  /// False if it is empty or moved from. All else but `held` and `stop_token` needs a message.
  explicit operator bool() const noexcept { return claim_ != nullptr; }

  [[nodiscard]] const Scope& scope() const noexcept;
  [[nodiscard]] bool held() const noexcept;
  /// Fires when the claim is lost, the message is removed or the client shuts down.
  [[nodiscard]] std::stop_token stop_token() const noexcept;

  /// Notes that user code has seen it.
  void hand_over() noexcept;
  /// Stops the renewals, and gives the ticket with which the caller's script must settle it.
  [[nodiscard]] std::string_view settle();
  /// Settles it in the background, unless it is empty or has been settled.
  void finish(Verdict verdict, Delay delay = Delay(Duration())) noexcept;

  std::string id;
  std::string payload;
  /// Counted from one.
  std::uint32_t deliveries = 0;
  /// Zero if there is none.
  std::uint32_t delivery_limit = 0;
  std::uint8_t priority = 0;

 private:
  struct Abandon {
    void operator()(Claim* claim) const noexcept;
  };
  std::unique_ptr<Claim, Abandon> claim_;
};

/// Where and how messages are received.
struct Source {
  Scope queue;
  std::optional<Lease> visibility{};
  /// A script to run in place of the queue's own: see `receive_command`.
  const Command* command = nullptr;
};

/// Decodes the reply to a `receive`. It is made before that is sent, as leases count from then.
class Receiver {
 public:
  explicit Receiver(Source source) : source_(std::move(source)) {}
  /// For a limit of one. The delivery is empty if there was no message.
  [[nodiscard]] Delivery one(Reply& reply) const;
  [[nodiscard]] std::vector<Delivery> all(Reply& reply) const;

 private:
  Source source_;
  std::chrono::steady_clock::time_point asked_ = std::chrono::steady_clock::now();
};

extern const Kind kind;

/// Takes what `append_record` adds.
extern const Command add_records;
/// Each takes an id. `find` answers with a record or nil.
extern const Command remove, contains, find;
/// `counts` answers with the fields of `MessageCounts`.
extern const Command size, counts;

/// An id that no other message gets.
std::string new_id(const Scope& queue);
/// Adds a message without options to a call of `add_records`, and returns its id.
std::string append_record(CallBuilder& call, const Scope& queue, std::string_view payload,
                          std::uint32_t delivery_limit);
/// The payload of a stored record.
std::string payload_of(std::string_view record);

/// Answers 1, or 0 if the id is in the queue or the message is a duplicate.
PendingCall add(const Scope& queue, std::string_view id, std::string_view payload,
                const MessageOptions& options, std::uint32_t default_limit);

/// Claims up to `limit` messages, and at most 1,000. They go back unless the reply is claimed.
PendingCall receive(const Source& source, std::size_t limit);
/// Waits until there is at least one.
Pending<std::vector<Delivery>> receive(Source source, std::size_t limit, Duration wait,
                                       std::stop_token stop);

/// Answers 1, or 0 if the message was no longer this delivery's to settle.
PendingCall settle(const Scope& queue, Delivery& delivery, Verdict verdict,
                   Delay delay = Delay(Duration()));

/// The queue, in the same slot, that gets this one's dead letters.
Scope dead_letters(const Scope& queue);

/// Passes messages to `handle`, on several threads at once, for as long as the feed lives. One
/// that it leaves unsettled is acknowledged, or rejected if it throws. Destroying the feed stops
/// receiving, releases what has not begun, and waits for the handlers that run.
Pending<std::unique_ptr<Feed>> consume(Source source, const ConsumerOptions& options,
                                       Function<void(Delivery&)> handle, ErrorHandler on_error);

}  // namespace redgrid::detail::reliable
