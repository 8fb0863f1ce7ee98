#pragma once

#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "executor/channel.hpp"
#include "executor/executor.hpp"

namespace redgrid::detail {

/// Keeps the servers' subscriptions in step with the listeners, over one connection a server.
class Subscriber final : public Service {
 public:
  /// Called with the subscriber's lock held, mostly on the I/O thread. Must not block.
  class Listener {
   public:
    /// Messages flow from now on: for the first time, or after a gap.
    virtual void on_live() = 0;
    virtual void on_message(std::string_view channel, const std::string& message) = 0;
    /// Messages may be missed until the next `on_live`.
    virtual void on_gap() {}
    /// An attempt to subscribe has failed. Attempts go on.
    virtual void on_failed(const Error& cause) = 0;

   protected:
    ~Listener() = default;
  };

  explicit Subscriber(Engine& engine);

  // From any thread.

  void add(const Channel& channel, Listener& listener);
  /// The listener hears nothing once this returns. The subscription stays for `linger`, in case
  /// another one comes.
  void remove(const Channel& channel, Listener& listener, Nanoseconds linger);
  /// Whether the server counts this client among the channel's subscribers.
  [[nodiscard]] bool subscribed(const Channel& channel) const;

 private:
  enum class Change : std::uint8_t { none, subscribing, unsubscribing };
  struct State {
    std::vector<Listener*> listeners;
    /// Where a subscription is or may be.
    Lane* lane = nullptr;
    Channel::Type sent_as = Channel::Type::plain;
    bool live = false;
    Change change = Change::none;
    /// An alarm or a task will look at it.
    Instant next_look = never;
    Instant keep_until{};
    Instant retry_at{};
  };
  using Channels = std::map<Channel, State>;

  void look_at(Channels::value_type& entry, Instant time);
  void reconcile(const Channel& channel);
  Change next_change(Channels::iterator entry);
  void on_answer(const Channel& channel, const Call& call);
  void detach(State& state);
  void interrupt(Channels::value_type& entry);
  Lane& lane_of(Node& node);
  bool on_push(const Reply& reply);
  void for_each_sent_as(Channel::Type type, const std::string& name, auto action);
  void on_lane_closed(const Lane* lane);

  Engine& engine_;
  Executor& executor_;
  mutable std::mutex mutex_;
  Channels channels_;
  std::map<const Node*, Lane*> lanes_;
  std::map<const Lane*, std::size_t> channels_on_;
};

}  // namespace redgrid::detail
