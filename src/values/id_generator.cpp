#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <redgrid/values/id_generator.hpp>

#include "coordination/flow.hpp"
#include "values/id_init.lua.hpp"
#include "values/id_reserve.lua.hpp"
#include "values/name_table.hpp"

namespace redgrid::detail::id_generator {
namespace {

std::string allocation_key(const Target& target) { return target.suffixed("allocation"); }
void add_allocation_key(const Target& target, CallBuilder& call) {
  call.key(allocation_key(target));
}

constexpr Command init{.script = &lua::id_init, .frame = add_allocation_key};
// A second copy only leaves a gap.
constexpr Command reserve_ids{
    .script = &lua::id_reserve, .effect = Effect::idempotent, .frame = add_allocation_key};

struct Block {
  std::int64_t next = 0;
  std::int64_t end = 0;
};

/// The ids that a client has reserved. When they run out, one caller fetches more for all.
class Reserve {
 public:
  struct Turn {
    std::optional<std::int64_t> id;
    /// If there is no id: for how many callers this one must fetch, or zero if it will be woken.
    std::size_t demand = 0;
  };

  Turn take(Flow& flow) {
    const std::scoped_lock lock(mutex_);
    if (block_.next < block_.end) return {.id = block_.next++};
    if (!std::exchange(fetching_, true)) return {.id = {}, .demand = 1 + last_waiters_};
    waiters_.emplace_back(&flow);
    return {};
  }

  /// Ends a fetch, which gave an empty block if it failed.
  void refill(Block block) {
    std::unique_lock lock(mutex_);
    block_ = block;
    fetching_ = false;
    const std::vector<Ref<Flow>> waiters = std::exchange(waiters_, {});
    last_waiters_ = waiters.size();
    lock.unlock();
    for (const auto& waiter : waiters) waiter->wake();
  }

  void forget() {
    const std::scoped_lock lock(mutex_);
    block_ = {};
  }

 private:
  std::mutex mutex_;
  Block block_;
  bool fetching_ = false;
  std::vector<Ref<Flow>> waiters_;
  std::size_t last_waiters_ = 0;
};

Task<std::int64_t> fetch(Flow& flow, Reserve& reserve, std::size_t demand) {
  Block block;
  try {
    const PendingCall call =
        CallBuilder(flow.scope(), reserve_ids).arg(static_cast<std::int64_t>(demand)).build();
    Reply& bounds = co_await flow.send(call);
    const decode::Value<std::int64_t> parse{Codec::plain};
    block = {parse(bounds[0]), parse(bounds[1])};
  } catch (...) {
    reserve.refill({});
    throw;
  }
  reserve.refill({block.next + 1, block.end});
  co_return block.next;
}

Task<std::int64_t> draw(Flow& flow) {
  const std::shared_ptr<Reserve> reserve = NameTable<Reserve>::of(flow.scope());
  const Instant deadline = Clock::now() + flow.scope().timeout;
  flow.limit_calls(deadline);
  for (;;) {
    const Reserve::Turn turn = reserve->take(flow);
    if (turn.id) co_return *turn.id;
    if (turn.demand > 0) co_return co_await fetch(flow, *reserve, turn.demand);
    co_await flow.sleep_until(deadline);
    flow.throw_if_interrupted();
    if (Clock::now() >= deadline) {
      throw flow.scope().error(Errc::timeout, "no block of ids came within the timeout");
    }
  }
}

}  // namespace

constexpr Kind kind{"RIdGenerator", [](const Target& target) {
                      return std::vector<std::string>{allocation_key(target)};
                    }};

PendingCall try_init(const Scope& scope, std::int64_t first, std::int64_t allocation_size) {
  if (allocation_size < 1) {
    throw scope.error(Errc::invalid_argument, "the allocation size must be positive");
  }
  return CallBuilder(scope, init).arg(first).arg(allocation_size).build();
}

Pending<std::int64_t> next_id(const Scope& scope) {
  return make_flow<std::int64_t>(scope, {}, &draw);
}

void forget_reserve(const Scope& scope) { NameTable<Reserve>::of(scope)->forget(); }

}  // namespace redgrid::detail::id_generator
