#include <utility>

#include <redgrid/collections/set_cache_core.hpp>

#include "collections/cache_events.hpp"
#include "collections/set_cache_each.lua.hpp"
#include "collections/set_cache_read.lua.hpp"
#include "collections/set_cache_sweep.lua.hpp"

namespace redgrid::detail::set_cache {
namespace {

void add_channel(const Target& target, CallBuilder& call) { call.shared(expired_channel(target)); }

constexpr Command slice{.script = &lua::set_cache_sweep,
                        .effect = Effect::idempotent,
                        .takes_publish_verb = true,
                        .frame = add_channel};
constexpr Sweep sweep{&slice, 50ms};

constexpr Command on_members(Effect effect, Merge merge) {
  return {.script = &lua::set_cache_each,
          .effect = effect,
          .merge = merge,
          .split = merge == Merge::none ? Split::whole : Split::element,
          .takes_publish_verb = true,
          .frame = add_channel};
}

constexpr Command test_one = on_members(Effect::read, Merge::same_keys);
constexpr Command test_many = on_members(Effect::read, Merge::none);
constexpr Command change_one = on_members(Effect::write, Merge::same_keys);
constexpr Command change_many = on_members(Effect::write, Merge::none);
// A cursor means nothing to another server.
constexpr Command read_members{.script = &lua::set_cache_read, .effect = Effect::master_read};

CallBuilder apply(const Scope& scope, const Command& command, std::string_view action,
                  std::optional<Ttl> ttl) {
  sweep_soon(*scope.target);
  CallBuilder call(scope, command);
  call.shared(action)
      .shared(command.merge == Merge::none ? "count" : "flags")
      .shared(cache::checked_limit(scope, ttl ? std::optional(ttl->length) : std::nullopt));
  return call;
}

}  // namespace

constexpr Kind kind{"RSetCache"};

constexpr Command clear{.name = "UNLINK"};

std::string expired_channel(const Target& target) {
  return target.prefixed("redisson_set_cache_expired");
}

void sweep_soon(const Target& target) { target.engine->service<Sweeper>().notice(target, sweep); }

CallBuilder on_one(const Scope& scope, std::string_view action, std::optional<Ttl> ttl) {
  return apply(scope, action == "contains" ? test_one : change_one, action, ttl);
}

CallBuilder on_many(const Scope& scope, std::string_view action, std::optional<Ttl> ttl) {
  return apply(scope, action == "contains" ? test_many : change_many, action, ttl);
}

CallBuilder read(const Scope& scope, std::string_view mode) {
  sweep_soon(*scope.target);
  CallBuilder call(scope, read_members);
  call.shared(mode);
  return call;
}

Pending<std::unique_ptr<Feed>> subscribe(const Scope& scope, cache::Receiver receiver,
                                         ErrorHandler on_error) {
  const Target& target = *scope.target;
  return cache::subscribe(scope, expired_channel(target), 1,
                          target.engine->service<Sweeper>().pin(target, sweep), std::move(receiver),
                          std::move(on_error));
}

}  // namespace redgrid::detail::set_cache
