#include <utility>

#include <redgrid/locks/count_down_latch.hpp>

#include "coordination/wait_loop.hpp"
#include "locks/latch_close.lua.hpp"
#include "locks/latch_lower.lua.hpp"
#include "locks/latch_read.lua.hpp"

namespace redgrid::detail::latch {
namespace {

// Redisson always adds braces here, so a name with a hash tag has its channel in another slot.
// A script cannot reach such a sharded channel, and so it stays a plain one.
Channel channel_of(const Target& target) {
  std::string name =
      std::string(target.side_prefix()) + "redisson_countdownlatch__channel__{" + target.key + '}';
  const bool same_slot = slot_of(name) == target.slot;
  return {same_slot ? Channel::Type::automatic : Channel::Type::plain, std::move(name)};
}

void add_marker(const Target& target, CallBuilder& call) {
  call.key(target.prefixed("redgrid_latch_opened"));
}

void add_channel(const Target& target, CallBuilder& call) {
  const Channel channel = channel_of(target);
  call.shared(channel.name).shared(channel.type == Channel::Type::plain ? "plain" : "usual");
}

void add_both(const Target& target, CallBuilder& call) {
  add_marker(target, call);
  add_channel(target, call);
}

constexpr Command close{
    .script = &lua::latch_close, .takes_publish_verb = true, .frame = add_channel};
constexpr Command lower{.script = &lua::latch_lower,
                        .merge = Merge::same_keys,
                        .takes_id = true,
                        .takes_publish_verb = true,
                        .takes_count = true,
                        .frame = add_both};
constexpr Command open{.script = &lua::latch_lower,
                       .takes_id = true,
                       .takes_publish_verb = true,
                       .takes_count = true,
                       .frame = add_both};
constexpr Command get_count{.name = "GET", .effect = Effect::master_read};
constexpr Command read{.script = &lua::latch_read,
                       .effect = Effect::master_read,
                       .merge = Merge::same_keys,
                       .frame = add_marker};

Task<bool> await_opening(Flow& flow, Instant deadline) {
  // The marker changes at each opening, which shows one even if the latch has been closed again.
  std::optional<std::string> first_marker;
  auto look = [&]() -> Task<Attempt> {
    const PendingCall pending = CallBuilder(flow.scope(), read).build();
    const Reply& state = co_await flow.send(pending);
    const std::string& marker = state[1].text();
    if (!first_marker) first_marker = marker;
    const bool opened = state[0].integer() == 1 || (!marker.empty() && marker != *first_marker);
    co_return opened ? Attempt::done() : Attempt::refused();
  };
  WaitLoop loop(flow, deadline, channel_of);
  co_return co_await loop.run(look);
}

}  // namespace

constexpr Kind kind{"RCountDownLatch"};

PendingCall try_set_count(const Scope& scope, std::int64_t count) {
  if (count < 0) throw scope.error(Errc::invalid_argument, "the count cannot be negative");
  return CallBuilder(scope, close).arg(count).build();
}

PendingCall count_down(const Scope& scope) { return CallBuilder(scope, lower).build(); }
PendingCall del(const Scope& scope) { return CallBuilder(scope, open).arg("all").build(); }
PendingCall count(const Scope& scope) { return CallBuilder(scope, get_count).build(); }

Pending<bool> wait(const Scope& scope, Duration wait, std::stop_token stop) {
  return make_flow<bool>(scope, std::move(stop), [deadline = deadline_after(wait)](Flow& flow) {
    return await_opening(flow, deadline);
  });
}

}  // namespace redgrid::detail::latch
