#include "transactions/replication.hpp"

#include <array>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "executor/executor.hpp"
#include "executor/receipt.hpp"

// WAIT covers only what was written on its own connection. So the receipt is touched there first,
// which also shows that this master is one that has the commit.
namespace redgrid::detail::transaction {
namespace {

constexpr Command touch_at_gate{
    .name = "PEXPIRE", .effect = Effect::idempotent, .route = Route::renewal, .own_keys = true};
constexpr Command touch_apart{.name = "PEXPIRE", .route = Route::blocking, .own_keys = true};
constexpr Command wait{.name = "WAIT", .route = Route::pinned, .own_keys = true};

PendingCall touching(const Scope& object, const Command& command, const std::string& receipt) {
  return CallBuilder(object, command)
      .key(receipt)
      .arg(Milliseconds(Receipt::lifetime).count())
      .build();
}

void check_touched(const Reply& reply) {
  if (reply.integer() == 0) throw Error(Errc::not_replicated, "a failover may have lost it");
}

// By the client's settings, sharing a WAIT with its grants and renewals.
Task<> pass_gate(Flow& flow, const Scope& object, const std::string& receipt, Instant sent) {
  Engine& engine = flow.engine();
  if (engine.service<Executor>().master_of(object.target->slot).grants_at_once(sent)) co_return;
  const PendingCall touch = touching(object, touch_at_gate, receipt);
  touch.call().allowance = engine.config.replica_ack_timeout.nanoseconds() * 2;
  const Reply& touched = co_await flow.send(touch);
  check_touched(touched);
}

// By the transaction's settings, on a connection of its own.
Task<> wait_apart(Flow& flow, const Scope& object, const std::string& receipt, unsigned wanted,
                  Milliseconds timeout) {
  const PendingCall touch = touching(object, touch_apart, receipt);
  const PendingCall acks =
      CallBuilder(object, wait).arg(std::int64_t{wanted}).arg(timeout.count()).build();
  const std::array calls{Ref<Call>(&touch.call()), Ref<Call>(&acks.call())};
  const Instant deadline = deadline_after(timeout + object.timeout);
  for (const auto& call : calls) {
    call->hush();
    call->deadline = deadline;
    when_done(*call, [waiter = Ref<Flow>(&flow)] { waiter->wake(); });
  }
  flow.engine().service<Executor>().submit(calls);
  for (const auto& call : calls) co_await flow.outwait(*call, deadline);

  touch.throw_if_failed();
  acks.throw_if_failed();
  check_touched(touch.value());
  if (acks.value().integer() < wanted) {
    throw Error(Errc::not_replicated, fmt::format("{} of {} replicas acknowledged it within {}",
                                                  acks.value().integer(), wanted, timeout));
  }
}

}  // namespace

Task<> replicate(Flow& flow, const Scope& object, const std::string& receipt, Instant sent,
                 const TransactionOptions& options) {
  try {
    if (!options.replica_acks) {
      co_await pass_gate(flow, object, receipt, sent);
    } else if (*options.replica_acks > 0) {
      co_await wait_apart(flow, object, receipt, *options.replica_acks,
                          options.replica_ack_timeout.milliseconds());
    }
  } catch (const Error& error) {
    throw flow.scope().error(Errc::not_replicated,
                             std::string("committed, but not replicated: ") + error.what());
  }
}

}  // namespace redgrid::detail::transaction
