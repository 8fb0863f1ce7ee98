#include "topics/channel_feed.hpp"

#include <atomic>
#include <optional>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "coordination/flow.hpp"
#include "core/glob.hpp"

namespace redgrid::detail::topic {
namespace {

class ChannelFeed final : public Feed, Subscriber::Listener {
 public:
  ChannelFeed(Flow& opening, Channel channel, std::shared_ptr<Sink> sink)
      : scope_(opening.scope()),
        channel_(std::move(channel)),
        prefix_size_(engine_of(scope_).config.key_prefix.size()),
        sink_(std::move(sink)),
        opening_(&opening) {
    engine_of(scope_).service<Subscriber>().add(channel_, *this);
  }

  ~ChannelFeed() override {
    Engine& engine = engine_of(scope_);
    if (engine.forked()) return;
    engine.service<Subscriber>().remove(channel_, *this, 0ms);
    sink_->close();
  }

  /// Whether the first attempt to subscribe has succeeded. Throws if it has failed.
  [[nodiscard]] bool opened() const {
    if (state_ == State::failed) throw scope_.error(failure_->errc(), failure_->what());
    return state_ == State::open;
  }

 private:
  enum class State { opening, open, failed };

  void on_live() override {
    if (state_ == State::open) sink_->on_gap();
    end_opening(State::open);
  }

  void on_message(std::string_view channel, const std::string& message) override {
    const bool matched = channel_.type == Channel::Type::pattern;
    sink_->on_message({std::string(matched ? channel.substr(prefix_size_) : ""), message});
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
  std::size_t prefix_size_;
  std::shared_ptr<Sink> sink_;
  Ref<Flow> opening_;
  std::optional<Error> failure_;
  std::atomic<State> state_{State::opening};
};

Task<std::unique_ptr<Feed>> open(Flow& flow, Channel channel, std::shared_ptr<Sink> sink) {
  // A little longer than the attempt itself, whose error says more.
  const Instant deadline = Clock::now() + flow.scope().timeout + 50ms;
  auto feed = std::make_unique<ChannelFeed>(flow, std::move(channel), std::move(sink));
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

Channel channel_of(const Scope& scope) {
  const Target& target = *scope.target;
  if (target.kind == &pattern_kind) {
    return {Channel::Type::pattern,
            glob_escaped(target.engine->config.key_prefix).append(scope.name())};
  }
  return {target.kind == &sharded_kind ? Channel::Type::sharded : Channel::Type::plain, target.key};
}

Pending<std::unique_ptr<Feed>> feed(const Scope& scope, Channel channel,
                                    std::shared_ptr<Sink> sink) {
  return make_flow<std::unique_ptr<Feed>>(
      scope, {}, [channel = std::move(channel), sink = std::move(sink)](Flow& flow) mutable {
        return open(flow, std::move(channel), std::move(sink));
      });
}

Error interruption(const Scope& scope) {
  return scope.error(Errc::unreachable,
                     "the subscription was interrupted; messages may have been missed");
}

Error overflow(const Scope& scope, std::size_t dropped, std::string_view reader) {
  return scope.error(
      Errc::backlog_full,
      fmt::format("{} messages were dropped, because the {} is too slow", dropped, reader));
}

}  // namespace redgrid::detail::topic
