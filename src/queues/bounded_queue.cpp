#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "locks/turnstile.hpp"
#include "queues/bounded_create.lua.hpp"
#include "queues/bounded_move.lua.hpp"
#include "queues/bounded_offer.lua.hpp"
#include "queues/bounded_pop.lua.hpp"
#include "queues/bounded_remove.lua.hpp"
#include "queues/bounded_restore.lua.hpp"
#include "queues/bounded_steps.lua.hpp"
#include "queues/capacity.hpp"

namespace redgrid::detail::bounded {
namespace {

using queue::Adding;

// Holds the room that is left.
std::string counter_key(const Target& target) { return target.prefixed("redisson_bqs"); }

// Where room is announced.
Channel channel_of(const Target& target) {
  return {Channel::Type::automatic, target.prefixed("redisson_sc:redisson_bqs")};
}

std::vector<std::string> side_keys(const Target& target) { return {counter_key(target)}; }

void add_counter(const Target& target, CallBuilder& call) { call.key(counter_key(target)); }

void add_counter_and_channel(const Target& target, CallBuilder& call) {
  call.key(counter_key(target)).shared(channel_of(target).name);
}

constexpr Command push_back{.script = &lua::bounded_restore,
                            .effect = Effect::receipted,
                            .merge = Merge::same_keys,
                            .frame = add_counter};

void restore(const Scope& scope, Reply& popped) {
  if (popped.is_integer()) return;  // the answer to a put
  queue::restore(scope, popped, [](const Scope& list) { return CallBuilder(list, push_back); });
}

constexpr Command create{
    .script = &lua::bounded_create, .takes_publish_verb = true, .frame = add_counter_and_channel};
constexpr Command get_room{.name = "GET", .effect = Effect::master_read, .own_keys = true};
constexpr Command offer_each{.script = &lua::bounded_offer,
                             .effect = Effect::receipted,
                             .merge = Merge::same_keys,
                             .split = Split::element,
                             .frame = add_counter};
constexpr Command offer_whole{.script = &lua::bounded_offer,
                              .effect = Effect::receipted,
                              .split = Split::element,
                              .frame = add_counter};
constexpr Command pop_many{.script = &lua::bounded_pop,
                           .effect = Effect::receipted,
                           .takes_publish_verb = true,
                           .frame = add_counter_and_channel,
                           .restore = restore};
// Puts and pops are one command, so that they merge even when they alternate.
constexpr Command put_or_pop{.script = &lua::bounded_steps,
                             .effect = Effect::receipted,
                             .merge = Merge::same_keys,
                             .split = Split::element,
                             .takes_publish_verb = true,
                             .frame = add_counter_and_channel,
                             .restore = restore};
constexpr Command remove{
    .script = &lua::bounded_remove, .takes_publish_verb = true, .frame = add_counter_and_channel};
constexpr Command move{.script = &lua::bounded_move,
                       .effect = Effect::receipted,
                       .takes_publish_verb = true,
                       .frame = add_counter};

class Bounded final : public queue::Variant {
  [[nodiscard]] CallBuilder begin_add(const Scope& scope, Adding adding) const override {
    const bool whole = adding == Adding::all || adding == Adding::all_if_room;
    const bool must = adding == Adding::one || adding == Adding::all;
    CallBuilder call(scope, whole ? offer_whole : offer_each);
    call.shared(whole ? "whole" : "each").shared(must ? "must" : "may");
    return call;
  }
  [[nodiscard]] CallBuilder begin_remove(const Scope& scope) const override {
    return {scope, remove};
  }
  [[nodiscard]] PendingCall remove_everything(const Scope& scope) const override {
    return begin_remove(scope).build();
  }
  [[nodiscard]] PendingCall poll(const Scope& scope) const override {
    return CallBuilder(scope, put_or_pop).arg("pop").build();
  }
  [[nodiscard]] PendingCall poll_many(const Scope& scope, std::int64_t limit,
                                      QueueEnd /*end*/) const override {
    return CallBuilder(scope, pop_many).arg(limit).build();
  }
  [[nodiscard]] CallBuilder begin_move(const Scope& scope,
                                       const Scope& destination) const override {
    CallBuilder call(scope, move);
    call.key(destination.target->key).key(counter_key(*destination.target));
    call.shared(channel_of(*scope.target).name);
    return call;
  }
  [[nodiscard]] std::optional<Channel> room_channel(const Target& target) const override {
    return channel_of(target);
  }
  [[nodiscard]] queue::Inlet inlet(const Scope& /*scope*/) const override { return {"bounded"}; }
  void add_inlet_keys(const Scope& scope, CallBuilder& call) const override {
    add_counter(*scope.target, call);
  }
};

/// One caller's wait for room.
class Producer final : public Entrant {
 public:
  Producer(Flow& flow, Instant deadline, std::string element)
      : Entrant(flow, deadline, channel_of, 1), element_(std::move(element)) {}

  /// Throws if the element may or may not have been added.
  void throw_if_in_doubt() const {
    if (doubt_) throw Error(*doubt_);
  }

 private:
  Task<Admission> ask(bool /*leads*/) override {
    const PendingCall put =
        CallBuilder(flow().scope(), put_or_pop).arg("put").arg(element_).build();
    Admission admission;
    try {
      // Heard out even if the wait is stopped, so that the caller learns what happened.
      const Reply& room = co_await flow().send_to_the_end(put);
      if (!room.is_nil()) admission = {.granted = true, .room = room.integer()};
    } catch (const Error& error) {
      // The command's errors say that nothing has changed, which holds only for a pop.
      const bool unanswered = is_transient(error.errc()) || error.errc() == Errc::shut_down;
      if (!unanswered || !put.call().sent()) throw;
      doubt_.emplace(Errc::outcome_unknown,
                     std::string(error.what()) + "; the element may or may not have been added");
      // Ends the wait: another attempt might add it twice.
      admission.granted = true;
    }
    co_return admission;
  }

  std::string element_;
  std::optional<Error> doubt_;
};

Task<bool> await_room(Flow& flow, Instant deadline, std::string element) {
  Producer producer(flow, deadline, std::move(element));
  const bool added = co_await producer.enter();
  producer.throw_if_in_doubt();
  co_return added;
}

}  // namespace

constexpr Kind kind{
    .label = "RBoundedBlockingQueue", .side_keys = side_keys, .outlives_main_key = true};

bool is(const Scope& scope) { return scope.target->kind == &kind; }

const queue::Variant& variant() {
  static constexpr Bounded instance;
  return instance;
}

PendingCall try_set_capacity(const Scope& scope, std::size_t capacity) {
  return CallBuilder(scope, create).arg(queue::checked_capacity(scope, capacity)).build();
}

PendingCall room(const Scope& scope) {
  return CallBuilder(scope, get_room).key(counter_key(*scope.target)).build();
}

Pending<bool> offer(const Scope& scope, std::string element, Duration wait, std::stop_token stop) {
  return make_flow<bool>(
      scope, std::move(stop),
      [deadline = deadline_after(wait), element = std::move(element)](Flow& flow) mutable {
        return await_room(flow, deadline, std::move(element));
      });
}

}  // namespace redgrid::detail::bounded
