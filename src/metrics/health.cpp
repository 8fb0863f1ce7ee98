#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <redgrid/detail/handle.hpp>
#include <redgrid/health.hpp>

#include "coordination/flow.hpp"
#include "executor/server_meters.hpp"

namespace redgrid {
namespace detail {
namespace {

constexpr Command ping{
    .name = "PING", .effect = Effect::master_read, .route = Route::pinned, .own_keys = true};
// A lane's own error says more than that time is up, so it gets a moment to give it.
constexpr auto grace = 50ms;

Task<Health> ping_masters(Flow& flow, Duration timeout) {
  Health health;
  if (const auto refusal = flow.engine().refusal()) {
    health.problems.emplace_back(explain_refusal(*refusal));
    co_return health;
  }
  const auto masters = flow.engine().service<ServerMeters>().masters();
  if (masters.empty()) health.problems.emplace_back("no master has been found yet");

  const Instant deadline = deadline_after(timeout);
  std::vector<Ref<Call>> pings;
  for (const auto& [address, node] : masters) {
    pings.push_back(node->main().send(CallBuilder(flow.scope(), ping).build(), deadline));
    when_done(*pings.back(), [waiting = Ref<Flow>(&flow)] { waiting->wake(); });
  }
  for (std::size_t i = 0; i < pings.size(); ++i) {
    co_await flow.outwait(*pings[i], deadline + grace);
    if (!pings[i]->error()) continue;
    health.problems.push_back(masters[i].first.to_string() + ": " +
                              as_error(pings[i]->error()).what());
  }
  co_return health;
}

Pending<Health> checking(const Client& client, Duration timeout) {
  auto check = make_flow<Health>(Binding(client).scope, {},
                                 [timeout](Flow& flow) { return ping_masters(flow, timeout); });
  check.operation().outlast_shutdown();  // to report it
  return check;
}

}  // namespace
}  // namespace detail

Health check_health(const Client& client, Duration timeout) try {
  return view::Blocking().deliver(detail::checking(client, timeout), detail::decode::itself);
} catch (const Error& error) {
  return {{error.what()}};
}

Future<Health> check_health_async(const Client& client, Duration timeout) {
  return view::Async().deliver(detail::checking(client, timeout), detail::decode::itself);
}

}  // namespace redgrid
