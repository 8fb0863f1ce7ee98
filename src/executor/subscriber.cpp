#include "executor/subscriber.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace redgrid::detail {
namespace {

constexpr Command change(std::string_view name) { return {.name = name, .route = Route::pinned}; }

struct Verbs {
  Command subscribe;
  Command unsubscribe;
};
constexpr Verbs plain_verbs{change("subscribe"), change("unsubscribe")};
constexpr Verbs sharded_verbs{change("ssubscribe"), change("sunsubscribe")};
constexpr Verbs pattern_verbs{change("psubscribe"), change("punsubscribe")};

const Verbs& verbs_for(Channel::Type type) {
  if (type == Channel::Type::pattern) return pattern_verbs;
  return type == Channel::Type::sharded ? sharded_verbs : plain_verbs;
}

constexpr Kind channel_kind{"channel"};

}  // namespace

Subscriber::Subscriber(Engine& engine) : engine_(engine), executor_(engine.service<Executor>()) {}

void Subscriber::add(const Channel& channel, Listener& listener) {
  const std::scoped_lock lock(mutex_);
  auto& entry = *channels_.try_emplace(channel).first;
  entry.second.listeners.push_back(&listener);
  if (entry.second.live) {
    listener.on_live();
  } else {
    look_at(entry, Instant());
  }
}

void Subscriber::remove(const Channel& channel, Listener& listener, Nanoseconds linger) {
  const std::scoped_lock lock(mutex_);
  auto& entry = *channels_.find(channel);
  State& state = entry.second;
  state.listeners.erase(std::ranges::find(state.listeners, &listener));
  if (!state.listeners.empty()) return;
  state.keep_until = Clock::now() + linger;
  look_at(entry, state.keep_until);
}

bool Subscriber::subscribed(const Channel& channel) const {
  const std::scoped_lock lock(mutex_);
  const auto entry = channels_.find(channel);
  return entry != channels_.end() && entry->second.live;
}

void Subscriber::look_at(Channels::value_type& entry, Instant time) {
  if (entry.second.next_look <= time) return;
  entry.second.next_look = time;
  engine_.loop.set_alarm(time, [this, channel = entry.first] { reconcile(channel); });
}

void Subscriber::reconcile(const Channel& channel) {
  std::unique_lock lock(mutex_);
  const auto entry = channels_.find(channel);
  if (entry == channels_.end()) return;
  entry->second.next_look = never;
  const Change change = next_change(entry);
  if (change == Change::none) return;
  State& state = entry->second;
  state.change = change;
  lock.unlock();  // only this thread erases, and the call may end at once

  const Verbs& verbs = verbs_for(state.sent_as);
  const Scope scope = make_scope(engine_, channel_kind, channel.name);
  const Ref<Call> call = state.lane->send(
      CallBuilder(scope, change == Change::subscribing ? verbs.subscribe : verbs.unsubscribe)
          .build(),
      Clock::now() + scope.timeout);
  when_done(*call, [this, channel, call] { on_answer(channel, *call); });
}

// Decides the one command that a channel needs now, and erases a channel that is done with.
Subscriber::Change Subscriber::next_change(Channels::iterator entry) {
  auto& [channel, state] = *entry;
  if (state.change != Change::none || engine_.stopping()) return Change::none;
  const Instant now = Clock::now();

  if (!state.listeners.empty()) {
    if (state.live) return Change::none;
    if (now < state.retry_at) {
      look_at(*entry, state.retry_at);
      return Change::none;
    }
    detach(state);
    const auto usual = executor_.sharded_channels() ? Channel::Type::sharded : Channel::Type::plain;
    state.sent_as = channel.type == Channel::Type::automatic ? usual : channel.type;
    state.lane = &lane_of(executor_.master_of(slot_of(channel.name)));
    ++channels_on_[state.lane];
    return Change::subscribing;
  }

  if (state.live && now < state.keep_until) {
    look_at(*entry, state.keep_until);
    return Change::none;
  }
  state.live = false;
  bool shared = false;
  for_each_sent_as(state.sent_as, channel.name, [&entry, &shared](auto& other) {
    shared = shared || (&other != &*entry && other.second.lane == entry->second.lane);
  });
  if (state.lane != nullptr && !shared) return Change::unsubscribing;
  detach(state);
  channels_.erase(entry);
  return Change::none;
}

void Subscriber::on_answer(const Channel& channel, const Call& call) {
  const std::scoped_lock lock(mutex_);
  auto& entry = *channels_.find(channel);
  State& state = entry.second;
  const bool subscribing = std::exchange(state.change, Change::none) == Change::subscribing;
  look_at(entry, Instant());

  if (call.error()) {
    const Error cause = as_error(call.error());
    const bool transient = is_transient(cause.errc());
    state.retry_at = Clock::now() + (transient ? 50ms : 1s);
    // Like any call, one that went to the wrong server has the rest of its time for the right one.
    const bool misrouted = cause.errc() == Errc::unreachable && Clock::now() < call.deadline;
    if (!subscribing) detach(state);
    for (Listener* listener : state.listeners) {
      if (subscribing && !misrouted) listener->on_failed(cause);
    }
  } else if (const std::string* name = noticed_channel(call.reply, call.command().name);
             name == nullptr || *name != channel.name) {
    // The server's own unsubscription has crossed ours, and the replies are out of step.
    state.lane->reconnect();
  } else if (subscribing) {
    state.live = true;
    for (Listener* listener : state.listeners) listener->on_live();
  } else {
    detach(state);
  }
}

void Subscriber::detach(State& state) {
  if (state.lane != nullptr) --channels_on_[std::exchange(state.lane, nullptr)];
}

// The server has ended a subscription.
void Subscriber::interrupt(Channels::value_type& entry) {
  State& state = entry.second;
  if (state.change == Change::none) detach(state);
  if (std::exchange(state.live, false)) {
    for (Listener* listener : state.listeners) listener->on_gap();
  }
  look_at(entry, Instant());
}

Lane& Subscriber::lane_of(Node& node) {
  Lane*& lane = lanes_[&node];
  if (lane == nullptr) {
    lane = &node.add_lane({
        .in_use = [this, &lane] { return channels_on_[lane] > 0; },
        .on_push = [this](const Reply& reply) { return on_push(reply); },
        .on_closed = [this, &lane](const Error&) { on_lane_closed(lane); },
    });
  }
  return *lane;
}

void Subscriber::for_each_sent_as(Channel::Type type, const std::string& name, auto action) {
  Channel key{type, name};
  for (const Channel::Type listed : {type, Channel::Type::automatic}) {
    key.type = listed;
    const auto entry = channels_.find(key);
    if (entry != channels_.end() && entry->second.sent_as == type) action(*entry);
  }
}

bool Subscriber::on_push(const Reply& reply) {
  const std::scoped_lock lock(mutex_);
  if (const std::optional<Push> push = read_push(reply)) {
    for_each_sent_as(push->type, push->name, [&](auto& entry) {
      if (!entry.second.live) return;
      for (Listener* listener : entry.second.listeners) {
        listener->on_message(push->channel, push->message);
      }
    });
    return true;
  }
  const std::string* ended = noticed_channel(reply, "sunsubscribe");
  if (ended == nullptr) return false;

  // Unless we asked for it, the channel's slot has moved.
  bool asked = false;
  for_each_sent_as(Channel::Type::sharded, *ended, [&](auto& entry) {
    asked = asked || entry.second.change == Change::unsubscribing;
    interrupt(entry);
  });
  if (!asked) executor_.suspect_layout();
  return !asked;
}

void Subscriber::on_lane_closed(const Lane* lane) {
  const std::scoped_lock lock(mutex_);
  for (auto& entry : channels_) {
    if (entry.second.lane == lane) interrupt(entry);
  }
}

}  // namespace redgrid::detail
