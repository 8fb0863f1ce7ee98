// How a transaction ends.

#include <algorithm>
#include <functional>
#include <utility>

#include <fmt/format.h>

#include "core/text.hpp"
#include "executor/receipt.hpp"
#include "locks/lock_names.hpp"
#include "transactions/replication.hpp"
#include "transactions/transaction_end.lua.hpp"
#include "transactions/unit.hpp"

namespace redgrid::detail::transaction {
namespace {

constexpr Command ending{.script = &lua::transaction_end,
                         .effect = Effect::idempotent,
                         .merge = Merge::any_keys,
                         .split = Split::element,
                         .own_keys = true,
                         .takes_publish_verb = true};

// Adds the step, and what it takes to free the part's locks.
StepBuilder begin_step(const Scope& scope, std::string_view step, const std::string& owner,
                       const Part& part) {
  StepBuilder call(scope, ending);
  call.key(part.receipt).arg(step).arg(owner).arg(std::ssize(part.entries));
  for (const Entry* entry : part.entries) {
    call.key(entry->lock_key()).arg(lock::channel_of(*entry->lock.value().target).name);
  }
  return call;
}

std::vector<const Entry*> writes_of(const Part& part) {
  std::vector<const Entry*> writes;
  for (const Entry* entry : part.entries) {
    if (entry->written) writes.push_back(entry);
  }
  std::ranges::sort(writes, std::less(), &Entry::member);
  return writes;
}

// Calls `visit(object, its writes)`, in the order of `writes_of`.
void each_object(const Part& part, const auto& visit) {
  const std::vector<const Entry*> writes = writes_of(part);
  for (auto first = writes.begin(); first != writes.end();) {
    const Member* object = (*first)->member;
    const auto last = std::find_if(first, writes.end(),
                                   [&](const Entry* entry) { return entry->member != object; });
    visit(*object, Writes(first, last));
    first = last;
  }
}

// These two letters are explained in transaction_end.lua.
char expectation_of(const Entry& entry) {
  if (!entry.seen) return '*';
  return entry.stored ? '=' : '!';
}

char action_of(const Entry& entry) {
  if (!entry.value) return '-';
  if (entry.limits.kept) return '~';
  return entry.limits.ttl || entry.limits.max_idle ? 't' : '+';
}

void add_write(StepBuilder& call, const Entry& entry) {
  const Limits& limits = entry.limits;
  const char action = action_of(entry);
  call.arg(std::string{expectation_of(entry), action}).arg(entry.key);
  if (entry.seen && entry.stored) call.arg(*entry.stored);
  if (entry.value) call.arg(*entry.value);
  if (action == 't') {
    call.arg(limits.ttl.value_or(0ms).count()).arg(limits.max_idle.value_or(0ms).count());
  }
}

Error conflict_at(const Entry& entry) {
  const std::string what = entry.member->store->single ? "it" : in_quotes(entry.key);
  return entry.member->scope.error(
      Errc::conflict, what +
                          " has changed since the transaction read it, and nothing was written; "
                          "begin again, or use run_transaction");
}

// See transaction_end.lua.
Error refusal(const Part& part, std::int64_t verdict) {
  if (verdict > 0) return conflict_at(*writes_of(part).at(static_cast<std::size_t>(verdict - 1)));
  const Entry& entry = *part.entries.at(static_cast<std::size_t>(-verdict - 1));
  return entry.member->scope.error(
      Errc::lock_lost,
      "the transaction has lost " + in_quotes(entry.lock_key()) + ", and nothing was written");
}

// For a commit that has, or may have, taken effect.
void follow_up(const Part& part) {
  each_object(part, [](const Member& object, Writes writes) {
    if (object.store->follow_up != nullptr) object.store->follow_up(object.scope, writes);
  });
}

void drop_receipt(const Part& part) {
  if (part.copy_at_large) return;
  engine_of(part.scope).service<ReceiptBin>().drop(part.scope, part.receipt);
}

}  // namespace

Task<> Unit::commit(Flow& flow) {
  Line::Place place(line_, flow);
  closing_ = true;
  co_await place.turn();

  const Instant sent = Clock::now();
  std::vector<Part*> writing;
  std::vector<Part*> idle;
  try {
    check_open(flow);
    for (auto& [slot, part] : parts_) {
      for (const Entry* entry : part.entries) {
        if (entry->written && entry->stale) throw conflict_at(*entry);
      }
      (std::ranges::any_of(part.entries, &Entry::written) ? writing : idle).push_back(&part);
    }
    co_await commit_parts(flow, writing);
  } catch (...) {
    fail();
    throw;
  }
  committed_ = true;
  ended_ = true;
  end_renewals();
  for (const Part* part : idle) free_later(*part);
  for (const Part* part : writing) {
    co_await replicate(flow, part->scope, part->receipt, sent, options_);
    drop_receipt(*part);
  }
}

Task<> Unit::commit_parts(Flow& flow, std::span<Part* const> parts) {
  if (parts.empty()) co_return;
  // What would stop a later slot is best found before the first is written.
  for (Part* part : parts.subspan(1)) co_await submit(flow, *part, Step::check);
  for (std::size_t done = 0; done < parts.size(); ++done) {
    try {
      co_await submit(flow, *parts[done], Step::commit);
    } catch (const Error& error) {
      if (done == 0) throw;
      throw scope_.error(Errc::outcome_unknown,
                         fmt::format("committed in {} of its {} slots; in the next, {}", done,
                                     parts.size(), error.what()));
    }
  }
}

// Throws unless the step succeeds.
Task<> Unit::submit(Flow& flow, Part& part, Step step) {
  const Instant began = Clock::now();
  bool in_doubt = false;
  for (unsigned attempt = 1;; ++attempt) {
    const PendingCall pending = committing(part, step);
    std::optional<Error> failure;
    try {
      co_await flow.send_to_the_end(pending);
    } catch (const Error& error) {
      failure = error;
    }
    if (pending.call().resent() || (failure && failure->errc() == Errc::outcome_unknown)) {
      part.copy_at_large = true;
      in_doubt = step == Step::commit;
    }

    if (step == Step::commit) follow_up(part);

    if (!failure) {
      const std::int64_t verdict = pending.value().integer();
      if (verdict == 0) co_return;
      failure = refusal(part, verdict);
      // An earlier copy would have left a receipt, unless that has expired.
      in_doubt = in_doubt && Clock::now() - began >= Receipt::lifetime;
      if (step == Step::commit) {
        drop_receipt(part);
        parts_.erase(slot_of(part.scope));  // the script has freed it
      }
    } else if (is_transient(failure->errc()) && attempt <= options_.retry_attempts &&
               !flow.interrupted()) {
      co_await flow.sleep_until(Clock::now() +
                                pause_after(flow.engine().config.retry_delay, attempt));
      continue;
    }
    if (in_doubt) {
      throw scope_.error(Errc::outcome_unknown,
                         std::string("it was committed once or not at all: ") + failure->what());
    }
    // A check writes nothing.
    const Errc code = failure->errc() == Errc::outcome_unknown ? Errc::timeout : failure->errc();
    throw Error(code, failure->what());
  }
}

PendingCall Unit::committing(const Part& part, Step step) const {
  const Duration timeout = options_.response_timeout.value_or(Duration(scope_.timeout));
  const Scope scope{part.scope.target, timeout.nanoseconds()};
  StepBuilder call = begin_step(scope, step == Step::commit ? "commit" : "check", id_, part);

  each_object(part, [&call](const Member& object, Writes writes) {
    object.store->describe(*object.scope.target, writes, call);
    call.arg(std::ssize(writes));
    for (const Entry* entry : writes) add_write(call, *entry);
  });
  return call.arg(".").build();
}

Task<> Unit::rollback(Flow& flow) {
  Line::Place place(line_, flow);
  if (!closing_.exchange(true)) {
    abandoned_ = true;
    line_.nudge();
  }
  co_await place.turn();
  if (std::exchange(ended_, true)) co_return;
  end_renewals();
  for (const auto& [slot, part] : parts_) {
    try {
      const PendingCall pending = freeing(part);
      pending.call().chore = true;
      co_await flow.send_to_the_end(pending);
    } catch (const Error&) {
      free_later(part);
    }
  }
}

PendingCall Unit::freeing(const Part& part) const {
  return begin_step(part.scope, part.copy_at_large ? "bury" : "free", id_, part).arg(".").build();
}

void Unit::free_later(const Part& part) const {
  PendingCall pending = freeing(part);
  pending.operation().hush();  // the leases run out anyway
  send_chore(std::move(pending), scope_.timeout);
}

}  // namespace redgrid::detail::transaction
