#include <optional>
#include <utility>

#include <fmt/core.h>

#include <redgrid/topics/topic.hpp>

#include "coordination/callback_gate.hpp"
#include "coordination/flow.hpp"
#include "core/mailbox.hpp"
#include "executor/subscriber.hpp"
#include "topics/channel_feed.hpp"

namespace redgrid::detail::topic {
namespace {

/// A message, or without one the news of a gap.
using Delivery = std::optional<std::string>;

/// Takes one listener's messages from the I/O thread to its callback.
class Inbox final : public Mailbox<Delivery> {
 public:
  Inbox(const Scope& scope, Receiver receiver, ErrorHandler on_error)
      : Mailbox(engine_of(scope).callbacks, engine_of(scope).config.max_backlog,
                engine_of(scope).config.max_backlog_bytes),
        gate(scope, std::move(receiver), std::move(on_error)),
        scope_(scope),
        name_(scope.name()) {}

  CallbackGate<Receiver> gate;

 private:
  void receive(Delivery& message) noexcept override {
    if (message) {
      gate.call(name_, *message);
    } else {
      gate.report(scope_.error(Errc::unreachable,
                               "the subscription was interrupted; messages may have been missed"));
    }
  }

  void overflowed(std::size_t dropped) noexcept override {
    gate.report(scope_.error(
        Errc::backlog_full,
        fmt::format("{} messages were dropped, because the callback is too slow", dropped)));
  }

  Scope scope_;
  const std::string name_;
};

class TopicFeed final : public Feed, Subscriber::Listener {
 public:
  TopicFeed(Flow& opening, Channel channel, std::shared_ptr<Inbox> inbox)
      : scope_(opening.scope()),
        channel_(std::move(channel)),
        inbox_(std::move(inbox)),
        opening_(&opening) {
    engine_of(scope_).service<Subscriber>().add(channel_, *this);
  }

  ~TopicFeed() override {
    Engine& engine = engine_of(scope_);
    if (engine.forked()) return;
    engine.service<Subscriber>().remove(channel_, *this, 0ms);
    if (EventLoop::current() == nullptr) {
      inbox_->gate.close();
    } else {
      engine.callbacks.post([inbox = std::move(inbox_)] { inbox->gate.close(); });
    }
  }

  /// Whether the first attempt to subscribe has succeeded. Throws if it has failed.
  [[nodiscard]] bool opened() const {
    if (state_ == State::failed) throw scope_.error(failure_->errc(), failure_->what());
    return state_ == State::open;
  }

 private:
  enum class State { opening, open, failed };

  void on_live() override {
    if (state_ == State::open) inbox_->push(std::nullopt, 0);
    end_opening(State::open);
  }

  void on_message(std::string_view /*channel*/, const std::string& message) override {
    inbox_->push(message, message.size());
  }

  void on_failed(const Error& cause) override {
    // A connection that broke under the command is worth another attempt.
    if (state_ != State::opening || cause.errc() == Errc::outcome_unknown) return;
    failure_.emplace(cause.errc(), cause.what());  // a copy would share its text across threads
    end_opening(State::failed);
  }

  void end_opening(State outcome) {
    if (state_ != State::opening) return;
    state_ = outcome;
    std::exchange(opening_, nullptr)->wake();
  }

  Scope scope_;
  Channel channel_;
  std::shared_ptr<Inbox> inbox_;
  Ref<Flow> opening_;
  std::optional<Error> failure_;
  std::atomic<State> state_{State::opening};
};

Task<std::unique_ptr<Feed>> open(Flow& flow, Channel channel, std::shared_ptr<Inbox> inbox) {
  // A little longer than the attempt itself, whose error says more.
  const Instant deadline = Clock::now() + flow.scope().timeout + 50ms;
  auto feed = std::make_unique<TopicFeed>(flow, std::move(channel), std::move(inbox));
  while (!feed->opened()) {
    flow.throw_if_interrupted();
    if (Clock::now() >= deadline) {
      throw flow.scope().error(Errc::timeout, "the subscription was not confirmed in time");
    }
    co_await flow.sleep_until(deadline);
  }
  co_return std::move(feed);
}

}  // namespace

constexpr Kind kind{.label = "RTopic", .stored = false};

constexpr Command publish{.name = "PUBLISH"};
constexpr Command count_subscribers{
    .name = "PUBSUB",
    .effect = Effect::master_read,
    .own_keys = true,
    .frame = [](const Target& target, CallBuilder& call) { call.arg("NUMSUB").arg(target.key); }};

Pending<std::unique_ptr<Feed>> subscribe(const Scope& scope, Receiver receiver,
                                         ErrorHandler on_error) {
  return subscribe(scope, {Channel::Type::plain, scope.target->key}, std::move(receiver),
                   std::move(on_error));
}

Pending<std::unique_ptr<Feed>> subscribe(const Scope& scope, Channel channel, Receiver receiver,
                                         ErrorHandler on_error) {
  auto inbox = std::make_shared<Inbox>(scope, std::move(receiver), std::move(on_error));
  return make_flow<std::unique_ptr<Feed>>(
      scope, {}, [channel = std::move(channel), inbox = std::move(inbox)](Flow& flow) mutable {
        return open(flow, std::move(channel), std::move(inbox));
      });
}

}  // namespace redgrid::detail::topic
