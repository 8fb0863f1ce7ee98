#include <charconv>
#include <string>
#include <utility>

#include <fmt/format.h>

#include <redgrid/collections/arguments.hpp>
#include <redgrid/collections/sharded_map_core.hpp>

#include "codec/highway_hash.hpp"
#include "collections/sharded_map_open.lua.hpp"
#include "coordination/flow.hpp"
#include "core/slot.hpp"

namespace redgrid::detail::sharded {
namespace {

constexpr std::size_t default_count = 64;

constexpr Command open{.script = &lua::sharded_map_open, .effect = Effect::idempotent};

constexpr bool is_possible(std::size_t count) { return count >= 1 && count <= slot_count; }

std::size_t agreed_count(const Scope& scope, std::optional<std::size_t> wanted) {
  if (wanted && !is_possible(*wanted)) {
    throw scope.error(Errc::invalid_argument, "the number of shards must be from 1 to 16,384");
  }
  PendingCall call = CallBuilder(scope, open).arg(capped(wanted.value_or(default_count))).build();
  call.run();
  const std::string text = std::move(call).take([](const Reply& reply) { return reply.text(); });

  std::size_t stored = 0;
  std::from_chars(text.data(), text.data() + text.size(), stored);
  if (!is_possible(stored) || std::to_string(stored) != text) {
    throw scope.error(Errc::wrong_type, "the key holds something other than a number of shards");
  }
  if (wanted && stored != *wanted) {
    throw scope.error(
        Errc::invalid_argument,
        fmt::format("the map has {} shards, not {}; give that number, or none", stored, *wanted));
  }
  return stored;
}

Task<std::vector<Reply>> run_together(Flow& flow, const std::vector<PendingCall>& calls) {
  for (const PendingCall& call : calls) {
    call.operation().hush();  // the first error stands for all
    call.start();
    when_done(call.operation(), [self = Ref<Flow>(&flow)] { self->wake(); });
  }
  for (const PendingCall& call : calls) {
    while (!call.done()) {
      // A shutdown gives these calls the same time to end as any other.
      if (flow.interrupted() && !flow.engine().stopping()) call.cancel();
      co_await flow.sleep_until(never);
    }
  }
  // A write that may have run outweighs one that has not.
  for (const PendingCall& call : calls) {
    const std::exception_ptr& error = call.operation().error();
    if (error && code_of(error) == Errc::outcome_unknown) call.throw_if_failed();
  }
  std::vector<Reply> replies;
  for (const PendingCall& call : calls) {
    call.throw_if_failed();
    replies.push_back(std::move(call.value()));
  }
  co_return replies;
}

}  // namespace

constexpr Kind kind{"RShardedMap"};

Layout::Layout(const Scope& scope, std::optional<std::size_t> wanted) {
  std::vector<std::shared_ptr<const Target>> shards(agreed_count(scope, wanted));
  for (std::size_t i = 0; i < shards.size(); ++i) {
    shards[i] =
        make_scope(engine_of(scope), kind, fmt::format("{}:shard:{}", scope.target->key, i)).target;
  }
  shards_ = std::make_shared<const decltype(shards)>(std::move(shards));
}

std::size_t Layout::index_of(std::string_view key) const { return hash128(key)[0] % count(); }

std::vector<PendingCall> Layout::on_each(const Scope& map, const Command& command) const {
  std::vector<PendingCall> calls(count());
  for (std::size_t i = 0; i < count(); ++i) calls[i] = CallBuilder(shard(map, i), command).build();
  return calls;
}

std::size_t Scatter::add(std::string_view key) {
  const std::size_t index = layout_.index_of(key);
  std::optional<std::size_t>& place = place_[index];
  if (!place) {
    place = calls_.size();
    calls_.emplace_back(layout_.shard(map_, index), command_);
  }
  calls_[*place].arg(key);
  return *place;
}

std::vector<PendingCall> Scatter::build() {
  std::vector<PendingCall> calls;
  calls.reserve(calls_.size());
  for (CallBuilder& call : calls_) calls.push_back(call.build());
  return calls;
}

Pending<std::vector<Reply>> gather(const Scope& map, std::vector<PendingCall> calls) {
  return make_flow<std::vector<Reply>>(
      map, {}, [calls = std::move(calls)](Flow& flow) { return run_together(flow, calls); });
}

std::size_t total(const std::vector<Reply>& replies) {
  std::size_t sum = 0;
  for (const Reply& reply : replies) sum += static_cast<std::size_t>(reply.integer());
  return sum;
}

}  // namespace redgrid::detail::sharded
