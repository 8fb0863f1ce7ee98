#include <array>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

#include <redgrid/collections/map_cache_core.hpp>

#include "collections/cache_events.hpp"
#include "collections/map_cache_bound.lua.hpp"
#include "collections/map_cache_change.lua.hpp"
#include "collections/map_cache_list.lua.hpp"
#include "collections/map_cache_put.lua.hpp"
#include "collections/map_cache_read.lua.hpp"
#include "collections/map_cache_size.lua.hpp"
#include "collections/map_cache_sweep.lua.hpp"
#include "collections/map_compute.hpp"
#include "coordination/flow.hpp"

namespace redgrid::detail::map_cache {
namespace {

constexpr std::array<std::string_view, 3> indexes{"redisson__timeout__set", "redisson__idle__set",
                                                  "redisson__map_cache__last_access__set"};

std::string options_key(const Target& target) { return target.suffixed("redisson_options"); }

std::vector<std::string> side_keys(const Target& target) {
  return {target.prefixed(indexes[0]), target.prefixed(indexes[1]), target.prefixed(indexes[2]),
          options_key(target)};
}

void add_indexes(const Target& target, CallBuilder& call) {
  for (const std::string_view index : indexes) call.key(target.prefixed(index));
}

void add_side_keys(const Target& target, CallBuilder& call) {
  add_indexes(target, call);
  call.key(options_key(target));
}

constexpr Command slice{.script = &lua::map_cache_sweep,
                        .effect = Effect::idempotent,
                        .takes_publish_verb = true,
                        .frame = add_side_keys};
constexpr Sweep sweep{&slice, 50ms};

void use(const Target& target, CallBuilder& call) {
  add_side_keys(target, call);
  sweep_soon(target);
}

// Reads restart idle times, which is harmless to repeat but needs the master.
constexpr Command reading(const Lua& script, Merge merge = Merge::none) {
  return {.script = &script,
          .effect = Effect::master_read,
          .merge = merge,
          .split = merge == Merge::none ? Split::whole : Split::element,
          .frame = use};
}

constexpr Command read_one = reading(lua::map_cache_read, Merge::same_keys);
constexpr Command read_many = reading(lua::map_cache_read);
constexpr Command list_entries = reading(lua::map_cache_list);

constexpr Command put_entries{.script = &lua::map_cache_put,
                              .merge = Merge::same_keys,
                              .takes_publish_verb = true,
                              .frame = use};
constexpr Command change_one{.script = &lua::map_cache_change,
                             .merge = Merge::same_keys,
                             .split = Split::element,
                             .takes_publish_verb = true,
                             .frame = use};
constexpr Command change_many{
    .script = &lua::map_cache_change, .takes_publish_verb = true, .frame = use};
constexpr Command set_bound{.script = &lua::map_cache_bound, .frame = use};
constexpr Command flag_listeners{.name = "HSET", .effect = Effect::idempotent, .own_keys = true};

CallBuilder with_words(const Scope& scope, const Command& command,
                       std::initializer_list<std::string_view> words) {
  CallBuilder call(scope, command);
  for (const std::string_view word : words) call.shared(word);
  return call;
}

CallBuilder with_limits(const Scope& scope, CallBuilder call, const Limits& limits) {
  call.shared(cache::checked_limit(scope, limits.ttl))
      .shared(cache::checked_limit(scope, limits.max_idle));
  return call;
}

PendingCall read_call(const Scope& scope, const std::string& key) {
  return read(scope, "get").arg(key).build();
}

// Writers publish only once the flag is set.
Task<std::unique_ptr<Feed>> open_feed(Flow& flow, Pending<std::unique_ptr<Feed>> subscribing) {
  CallBuilder call(flow.scope(), flag_listeners);
  const PendingCall flagging =
      call.key(options_key(flow.target())).arg("has-listeners").arg("1").build();
  co_await flow.send(flagging);
  co_await flow.run_step(subscribing);
  co_return std::move(subscribing.value());
}

}  // namespace

constexpr Kind kind{"RMapCache", side_keys};

constexpr Command size = reading(lua::map_cache_size);
constexpr Command clear{.name = "UNLINK", .frame = add_indexes};

void sweep_soon(const Target& target) { target.engine->service<Sweeper>().notice(target, sweep); }

CallBuilder read(const Scope& scope, std::string_view mode) {
  return with_words(scope, read_one, {mode});
}

CallBuilder get_all(const Scope& scope) { return with_words(scope, read_many, {"get_all"}); }

CallBuilder list(const Scope& scope, std::string_view mode) {
  return with_words(scope, list_entries, {mode});
}

CallBuilder put(const Scope& scope, const Limits& limits) {
  return with_limits(scope, CallBuilder(scope, put_entries), limits);
}

CallBuilder change(const Scope& scope, const Change& what, const Limits& limits) {
  const Command& command = what.answer == "count" ? change_many : change_one;
  return with_limits(scope, with_words(scope, command, {what.condition, what.action, what.answer}),
                     limits);
}

Pending<Reply> compute(const Scope& scope, std::string key, map::Remapping remap,
                       const Limits& limits) {
  const auto swap = [ttl = cache::checked_limit(scope, limits.ttl),
                     idle = cache::checked_limit(scope, limits.max_idle)](
                        const Scope& object, const std::string& entry, const map::Bytes& seen,
                        const map::Bytes& next, const Scope* lock) {
    CallBuilder call(object, change_one);
    if (lock != nullptr) call.key(lock->target->key);
    const std::string_view write = seen ? "replace" : "put";
    call.shared(seen ? "equal" : "absent").shared(next ? write : "remove").shared("flag");
    call.shared(ttl).shared(idle).arg(entry);
    if (seen) call.arg(*seen);
    if (next) call.arg(*next);
    return call.build();
  };
  return map::compute(scope, std::move(key), std::move(remap), {read_call, swap});
}

PendingCall bound(const Scope& scope, std::size_t max_size, EvictionMode mode, bool replace) {
  if (max_size > INT32_MAX) {
    throw scope.error(Errc::invalid_argument, "the size bound cannot exceed 2^31 - 1");
  }
  return CallBuilder(scope, set_bound)
      .arg(replace ? "replace" : "keep")
      .arg(static_cast<std::int64_t>(max_size))
      .arg(mode == EvictionMode::lfu ? "LFU" : "LRU")
      .build();
}

Pending<std::unique_ptr<Feed>> subscribe(const Scope& scope, std::string_view event,
                                         cache::Receiver receiver, ErrorHandler on_error) {
  const Target& target = *scope.target;
  Sweeper::Pin pin;
  if (event == "expired") pin = target.engine->service<Sweeper>().pin(target, sweep);
  auto subscribing = cache::subscribe(
      scope, target.prefixed(std::string("redisson_map_cache_").append(event)),
      event == "updated" ? 3 : 2, std::move(pin), std::move(receiver), std::move(on_error));
  return make_flow<std::unique_ptr<Feed>>(
      scope, {}, [subscribing = std::move(subscribing)](Flow& flow) mutable {
        return open_feed(flow, std::move(subscribing));
      });
}

}  // namespace redgrid::detail::map_cache
