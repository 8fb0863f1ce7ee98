#include "queues/reliable/receive.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "queues/reliable/layout.hpp"
#include "queues/reliable/reliable_receive.lua.hpp"

namespace redgrid::detail::reliable {
namespace {

constexpr std::size_t max_batch = 1000;

constexpr Command receive_many = receive_command(lua::reliable_receive, add_keys);
constexpr Command receive_one = [] {
  Command merged = receive_many;
  merged.merge = Merge::same_keys;
  merged.split = Split::element;
  merged.takes_count = true;
  return merged;
}();

PendingCall ask_for(const Source& source, Demand demand) {
  constexpr std::array words{"", "idle", "full", "wary"};
  const Scope& queue = source.queue;
  const Milliseconds lease = lease_of(source);
  const bool single = demand.hands == Hands::single;
  if (demand.limit == 1 && single && source.command == nullptr) {
    return CallBuilder(queue, receive_one).shared(lease.count()).build();
  }
  CallBuilder call(queue, source.command != nullptr ? *source.command : receive_many);
  if (demand.limit > 0) {
    call.arg(static_cast<std::int64_t>(std::min(demand.limit, max_batch)));
    call.arg(lease.count()).arg("list");
    if (!single) call.arg(words.at(static_cast<std::size_t>(demand.hands)));
  }
  return call.if_no_args(Reply()).build();
}

Task<std::vector<Delivery>> await_deliveries(Flow& flow, const Source& source, std::size_t limit,
                                             Instant deadline) {
  std::vector<Delivery> got;
  if (limit == 0) co_return got;
  WaitLoop loop(flow, deadline, channel_of);
  auto attempt = [&] { return try_receive(flow, source, {limit}, got); };
  co_await loop.run(attempt);
  co_return got;
}

}  // namespace

Delivery Receiver::one(Reply& reply) const {
  if (!reply.is_text()) return {};
  return {source_.queue, source_.visibility, asked_, std::move(reply.text())};
}

std::vector<Delivery> Receiver::all(Reply& reply) const {
  std::vector<Delivery> got;
  if (reply.is_text()) got.push_back(one(reply));
  if (!reply.is_list()) return got;
  got.reserve(reply.elements().size());
  for (Reply& element : reply.elements()) got.push_back(one(element));
  return got;
}

Milliseconds lease_of(const Source& source) {
  const Config& config = engine_of(source.queue).config;
  if (!source.visibility) return config.lock_watchdog_timeout.milliseconds();
  if (source.visibility->length <= 0ms) {
    throw source.queue.error(Errc::invalid_argument, "a visibility timeout must be positive");
  }
  return source.visibility->length;
}

PendingCall receive(const Source& source, std::size_t limit) { return ask_for(source, {limit}); }

Task<Attempt> try_receive(Flow& flow, const Source& source, Demand demand,
                          std::vector<Delivery>& got) {
  const Receiver receiver(source);
  PendingCall call = ask_for(source, demand);
  const Reply& reply = co_await flow.send(call);
  // Calls that were merged with this one took what there was, and so it has no advice.
  if (reply.is_nil()) co_return Attempt::refused(Duration());
  if (reply.is_integer()) {
    const Milliseconds pause(reply.integer());
    co_return pause < 0ms ? Attempt::refused() : Attempt::refused(pause);
  }
  got = std::move(call).take([&receiver](Reply& taken) { return receiver.all(taken); });
  co_return Attempt::done();
}

Pending<std::vector<Delivery>> receive(Source source, std::size_t limit, Duration wait,
                                       std::stop_token stop) {
  Scope queue = source.queue;
  return make_flow<std::vector<Delivery>>(
      std::move(queue), std::move(stop),
      [source = std::move(source), limit, deadline = deadline_after(wait)](Flow& flow) {
        return await_deliveries(flow, source, limit, deadline);
      });
}

}  // namespace redgrid::detail::reliable
