#include "services/remote/store.hpp"

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <utility>

#include <fmt/format.h>

#include "executor/receipt.hpp"
#include "services/remote/remote_claim.lua.hpp"
#include "services/remote/remote_deposit.lua.hpp"
#include "services/remote/remote_enqueue.lua.hpp"
#include "services/remote/remote_take.lua.hpp"
#include "services/remote/remote_withdraw.lua.hpp"

namespace redgrid::detail::remote {
namespace {

// Within what Lua's unpack can take.
constexpr std::size_t most_taken = 1000;

std::string requests_key(const Scope& queue) { return queue.target->key + ":tasks"; }

void restore(const Scope& queue, Reply& taken) { give_back(queue, taken_requests(taken)); }

constexpr Command push_requests{
    .script = &lua::remote_enqueue, .effect = Effect::receipted, .merge = Merge::same_keys};
constexpr Command take_requests{
    .script = &lua::remote_take, .effect = Effect::receipted, .restore = restore};
constexpr Command withdraw_request{.script = &lua::remote_withdraw, .effect = Effect::receipted};
constexpr Command claim_request{.script = &lua::remote_claim, .effect = Effect::receipted};
constexpr Command deposit{
    .script = &lua::remote_deposit, .effect = Effect::receipted, .merge = Merge::same_keys};
constexpr Command read_field{.name = "HMGET",
                             .effect = Effect::master_read,
                             .merge = Merge::same_keys,
                             .split = Split::element};
constexpr Command drop_field{
    .name = "HDEL", .effect = Effect::idempotent, .merge = Merge::same_keys};
constexpr Command length{.name = "LLEN", .effect = Effect::read};

// Unlike other objects' side keys, these get braces even if the name has some.
std::string tagged(const Scope& service, std::string_view part) {
  return fmt::format("{}{{{}:{}}}", service.target->side_prefix(), service.target->key, part);
}

Scope control_key(const Site& site, std::string_view suffix) {
  return make_scope(engine_of(site.queue), kind, std::string(site.control).append(suffix));
}

Scope cancellations(const Site& site) { return control_key(site, "cancel-request"); }

}  // namespace

constexpr Kind kind{"RRemoteService"};

Site::Site(const Scope& service, std::string_view interface_name)
    : queue(make_scope(engine_of(service), kind, tagged(service, interface_name))),
      requests(requests_key(queue)),
      control(tagged(service, "remote") + ':') {
  queue.timeout = service.timeout;
}

PendingCall count_waiting(const Site& site) { return CallBuilder(site.queue, length).build(); }

PendingCall enqueue(const Site& site, std::string_view id, std::string_view request) {
  CallBuilder call(site.queue, push_requests);
  return call.key(site.requests).shared("rpush").arg(id).arg(request).build();
}

PendingCall withdraw(const Site& site, std::string_view id) {
  return CallBuilder(site.queue, withdraw_request).key(site.requests).arg(id).build();
}

PendingCall take(const Site& site, std::size_t limit) {
  const auto count = static_cast<std::int64_t>(std::clamp<std::size_t>(limit, 1, most_taken));
  return CallBuilder(site.queue, take_requests).key(site.requests).arg(count).build();
}

std::vector<Queued> taken_requests(Reply& reply) {
  std::vector<Queued> requests;
  if (reply.is_nil()) return requests;
  std::vector<Reply>& ids = reply[0].elements();
  requests.reserve(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) {
    Reply& request = reply[1][i];
    if (request.is_nil()) continue;
    requests.push_back({std::move(ids[i].text()), std::move(request.text())});
  }
  return requests;
}

void give_back(const Scope& queue, const std::vector<Queued>& requests) {
  for (const Queued& request : std::views::reverse(requests)) {
    CallBuilder call(queue, push_requests);
    call.key(requests_key(queue)).shared("lpush").arg(request.id).arg(request.bytes);
    send_chore(call.build(), Receipt::lifetime);
  }
}

PendingCall claim(const Site& site, std::string_view id, Milliseconds ack_timeout) {
  // The key must still be there for a caller that looks late.
  return CallBuilder(control_key(site, fmt::format("{}:ack", id)), claim_request)
      .arg((ack_timeout + uncollected_lifetime).count())
      .build();
}

Scope reply_list(Engine& engine, std::string_view caller) {
  std::string key = engine.config.prefix_side_keys ? engine.config.key_prefix : std::string();
  return make_scope(engine, kind, std::move(key.append("{remote_response}:").append(caller)));
}

PendingCall post_reply(const Scope& list, std::string_view reply) {
  CallBuilder call(list, deposit);
  return call.shared("rpush").shared(uncollected_lifetime.count()).arg(reply).build();
}

PendingCall post_cancellation(const Site& site, std::string_view id, std::string_view message) {
  CallBuilder call(cancellations(site), deposit);
  return call.shared("hset").shared(uncollected_lifetime.count()).arg(id).arg(message).build();
}

PendingCall find_cancellation(const Site& site, std::string_view id) {
  return CallBuilder(cancellations(site), read_field).arg(id).build();
}

PendingCall drop_cancellation(const Site& site, std::string_view id) {
  return CallBuilder(cancellations(site), drop_field).arg(id).build();
}

void send_quietly(PendingCall call) {
  const Nanoseconds patience =
      std::max(call.scope().timeout, engine_of(call.scope()).config.timeout.nanoseconds());
  call.operation().hush();
  send_chore(std::move(call), patience);
}

Task<queue::Taken> collect(Flow& flow, queue::MakePop make_pop, Instant deadline) {
  std::vector<Scope> lists(1, flow.scope());
  Instant resume;
  try {
    co_return co_await queue::await_pop(flow, std::move(lists), std::move(make_pop), deadline);
  } catch (const Error& error) {
    // The connection reports its own troubles.
    const bool lasting = !is_transient(error.errc()) && !flow.interrupted();
    if (lasting) flow.engine().log(LogLevel::warning, error.what());
    resume = Clock::now() + (lasting ? 1000ms : 50ms);
  }
  while (!flow.interrupted() && Clock::now() < resume) co_await flow.sleep_until(resume);
  co_return queue::Taken();
}

}  // namespace redgrid::detail::remote
