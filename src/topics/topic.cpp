#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <redgrid/topics/topic_core.hpp>

#include "coordination/callback_gate.hpp"
#include "core/mailbox.hpp"
#include "topics/channel_feed.hpp"

namespace redgrid::detail::topic {
namespace {

/// A message, or without one the news of a gap.
using Delivery = std::optional<Message>;

/// Takes one listener's messages from the I/O thread to its callback.
class Inbox final : public Sink, public Mailbox<Delivery> {
 public:
  Inbox(const Scope& scope, Receiver receiver, ErrorHandler on_error)
      : Mailbox(engine_of(scope).callbacks, engine_of(scope).config.max_backlog,
                engine_of(scope).config.max_backlog_bytes),
        gate_(scope, std::move(receiver), std::move(on_error)),
        scope_(scope),
        name_(scope.name()) {}

 private:
  void on_message(Message message) override {
    const std::size_t bytes = size_of(message);
    push(std::move(message), bytes);
  }

  void on_gap() override { push(std::nullopt, 0); }

  void close() override {
    if (EventLoop::current() == nullptr) {
      gate_.close();
    } else {
      engine_of(scope_).callbacks.post([this, self = shared_from_this()] { gate_.close(); });
    }
  }

  void receive(Delivery& message) noexcept override {
    if (message) {
      gate_.call(scope_.target->kind == &pattern_kind ? message->channel : name_, message->value);
    } else {
      gate_.report(interruption(scope_));
    }
  }

  void overflowed(std::size_t dropped) noexcept override {
    gate_.report(overflow(scope_, dropped, "callback"));
  }

  CallbackGate<Receiver> gate_;
  Scope scope_;
  const std::string name_;
};

constexpr Command count_with(void (*frame)(const Target&, CallBuilder&)) {
  return {.name = "PUBSUB", .effect = Effect::master_read, .own_keys = true, .frame = frame};
}

}  // namespace

constexpr Kind kind{.label = "RTopic", .stored = false};
constexpr Kind sharded_kind{.label = "RShardedTopic", .stored = false};
constexpr Kind pattern_kind{.label = "RPatternTopic", .stored = false};

constexpr Command publish{.name = "PUBLISH"};
constexpr Command publish_sharded{.name = "SPUBLISH"};
constexpr Command count_subscribers =
    count_with([](const Target& target, CallBuilder& call) { call.arg("NUMSUB").arg(target.key); });
constexpr Command count_sharded_subscribers = count_with(
    [](const Target& target, CallBuilder& call) { call.arg("SHARDNUMSUB").arg(target.key); });

Pending<std::unique_ptr<Feed>> subscribe(const Scope& scope, Receiver receiver,
                                         ErrorHandler on_error) {
  return subscribe(scope, channel_of(scope), std::move(receiver), std::move(on_error));
}

Pending<std::unique_ptr<Feed>> subscribe(const Scope& scope, Channel channel, Receiver receiver,
                                         ErrorHandler on_error) {
  return feed(scope, std::move(channel),
              std::make_shared<Inbox>(scope, std::move(receiver), std::move(on_error)));
}

}  // namespace redgrid::detail::topic
