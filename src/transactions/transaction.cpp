#include <functional>
#include <memory>
#include <utility>
#include <variant>

#include <redgrid/transactions/transaction.hpp>

#include "client/session.hpp"
#include "transactions/unit.hpp"

namespace redgrid {
namespace detail::transaction {
namespace {

// A flow keeps its lambda, and so the unit, for as long as it runs.
template <class Step>
Pending<std::monostate> step_of(const std::shared_ptr<Unit>& unit, Step step) {
  return make_flow<std::monostate>(unit->scope(), {},
                                   [unit, step](Flow& flow) -> Task<std::monostate> {
                                     co_await std::invoke(step, *unit, flow);
                                     co_return std::monostate();
                                   });
}

Pending<std::monostate> rolling_back(const std::shared_ptr<Unit>& unit) {
  auto pending = step_of(unit, &Unit::rollback);
  pending.operation().outlast_shutdown();
  return pending;
}

void await(Pending<std::monostate> pending) {
  view::Blocking().deliver(std::move(pending), decode::nothing);
}

}  // namespace

Pending<Outcomes> read(const Scope& scope, Membership member, std::vector<std::string> keys) {
  return make_flow<Outcomes>(
      scope, {}, [member = std::move(member), keys = std::move(keys)](Flow& flow) mutable {
        return member.unit->read(flow, *member.store, std::move(keys));
      });
}

Pending<Outcomes> read_all(const Scope& scope, Membership member) {
  return make_flow<Outcomes>(scope, {}, [member = std::move(member)](Flow& flow) {
    return member.unit->read_all(flow, *member.store);
  });
}

Pending<std::size_t> count(const Scope& scope, Membership member) {
  return make_flow<std::size_t>(scope, {}, [member = std::move(member)](Flow& flow) {
    return member.unit->count(flow, *member.store);
  });
}

Pending<Outcomes> write(const Scope& scope, Membership member, std::vector<Change> changes) {
  return make_flow<Outcomes>(
      scope, {}, [member = std::move(member), changes = std::move(changes)](Flow& flow) mutable {
        return member.unit->write(flow, *member.store, std::move(changes));
      });
}

// An attempt after a conflict first takes, in order, the locks that the last one wanted. No other
// transaction can then change what it reads, or wait for it in a circle.
void run(const Client& client, const TransactionOptions& options, const std::stop_token& stop,
         Function<void(Transaction&)> work) {
  const Instant deadline = deadline_after(options.conflict_timeout);
  for (std::shared_ptr<Unit> earlier;;) {
    if (stop.stop_requested()) throw Error(Errc::cancelled, "run_transaction: cancelled");
    Transaction attempt(client, options);
    const std::shared_ptr<Unit> unit = attempt.unit_;  // `work` may move the transaction
    unit->give_way();
    try {
      if (earlier) {
        await(step_of(
            unit, [earlier](Unit& next, Flow& flow) { return next.lock_ahead(flow, *earlier); }));
      }
      work(attempt);
      if (!unit->closing()) attempt.commit();
      return;
    } catch (const Error& error) {
      if (error.errc() != Errc::conflict || Clock::now() >= deadline) throw;
      attempt.rollback();
      if (unit->committed()) throw;
    }
    earlier = unit;
  }
}

}  // namespace detail::transaction

using detail::transaction::Unit;

Transaction::Transaction(const Client& client, const TransactionOptions& options)
    : session_(detail::Binding(client).session),
      unit_(std::make_shared<Unit>(session_->engine(), options)) {}

Transaction::~Transaction() {
  if (!unit_ || unit_->closing()) return;
  const auto pending = detail::transaction::rolling_back(unit_);
  pending.operation().hush();
  pending.start();
}

void Transaction::commit() {
  detail::transaction::await(detail::transaction::step_of(unit(), &Unit::commit));
}

Future<void> Transaction::commit_async() {
  return view::Async().deliver(detail::transaction::step_of(unit(), &Unit::commit),
                               detail::decode::nothing);
}

void Transaction::rollback() {
  detail::transaction::await(detail::transaction::rolling_back(unit()));
}

Future<void> Transaction::rollback_async() {
  return view::Async().deliver(detail::transaction::rolling_back(unit()), detail::decode::nothing);
}

detail::transaction::Membership Transaction::admit(const detail::Binding& object,
                                                   const detail::transaction::Store& store) const {
  if (&engine_of(object.scope) != &engine_of(unit()->scope())) {
    throw object.scope.error(Errc::invalid_argument,
                             "the object and the transaction belong to different clients");
  }
  return {unit_, &store};
}

const std::shared_ptr<Unit>& Transaction::unit() const {
  if (!unit_) throw Error(Errc::invalid_argument, "the transaction has been moved from");
  return unit_;
}

}  // namespace redgrid
