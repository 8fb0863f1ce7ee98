// How a transaction fetches and locks its entries.

#include <algorithm>
#include <utility>

#include <redgrid/locks/lock.hpp>

#include "coordination/wait_loop.hpp"
#include "core/text.hpp"
#include "locks/entry_lock.hpp"
#include "locks/lock_names.hpp"
#include "locks/lock_parts.hpp"
#include "transactions/transaction_take.lua.hpp"
#include "transactions/transaction_take_one.lua.hpp"
#include "transactions/unit.hpp"

namespace redgrid::detail::transaction {
namespace {

constexpr Command steps_of(const Lua& script, Effect effect = Effect::idempotent) {
  return {.script = &script,
          .effect = effect,
          .merge = Merge::any_keys,
          .split = Split::element,
          .own_keys = true};
}

constexpr Command taking = steps_of(lua::transaction_take);
constexpr Command fetching_only = steps_of(lua::transaction_take, Effect::master_read);
// Two commands, so that calls with the same verb are brought together.
constexpr Command taking_one = steps_of(lua::transaction_take_one);
constexpr Command taking_and_fetching_one = steps_of(lua::transaction_take_one);

// One script writes them all, and the server does nothing else meanwhile.
constexpr std::size_t max_locks = 100'000;

// The first entries that one call can take.
std::span<Entry* const> first_run(std::span<Entry* const> entries) {
  constexpr std::size_t longest = 500;
  std::size_t size = 1;
  while (size < std::min(entries.size(), longest) && entries[size]->member == entries[0]->member) {
    ++size;
  }
  return entries.first(size);
}

void add_entries(StepBuilder& call, std::span<Entry* const> run) {
  const Member& object = *run.front()->member;
  object.store->describe(*object.scope.target, {}, call);
  call.arg(std::ssize(run));
  for (const Entry* entry : run) call.arg(entry->key);
}

// What a call asks for, besides its entries.
struct Terms {
  std::string_view receipt;
  std::string_view owner;
  std::int64_t lease_ms;
  bool fetching;

  [[nodiscard]] std::string_view verb() const { return fetching ? "take+" : "take"; }
};

PendingCall take_call(const Scope& scope, const Terms& terms, std::span<Entry* const> run) {
  StepBuilder call(scope, taking);
  call.key(terms.receipt).arg(terms.verb()).arg(terms.owner).arg(terms.lease_ms);
  add_entries(call, run);
  for (const Entry* entry : run) call.key(entry->lock_key());
  return call.build();
}

PendingCall take_one_call(const Scope& scope, const Terms& terms, const Entry& entry) {
  CallBuilder call(scope, terms.fetching ? taking_and_fetching_one : taking_one);
  call.key(terms.receipt).key(entry.lock_key()).key(scope.target->key).shared(terms.verb());
  return call.arg(terms.owner).arg(terms.lease_ms).arg(entry.key).build();
}

Scope lock_of(const Entry& entry) {
  const Target& object = *entry.member->scope.target;
  return entry.member->store->single
             ? object_scope(*object.engine, lock::kind, object.key + ":transaction_lock")
             : lock::of_entry(object, entry.key);
}

/// Has the watchdog renew a lock, which the transaction itself frees.
class Renewal final : public Hold {
 public:
  Renewal(const Scope& lock, std::string owner)
      : Hold(lock, std::nullopt), owner_(std::move(owner)) {}

  [[nodiscard]] PendingCall renewal(Milliseconds length) const override {
    return CallBuilder(scope(), lock::renew).arg(owner_).arg(length.count()).build();
  }

 private:
  Task<bool> give_back(Flow& /*flow*/) override { co_return true; }
  void clean_up() noexcept override {}

  std::string owner_;
};

}  // namespace

Task<> Unit::fetch(Flow& flow, std::span<Entry* const> entries) {
  while (!entries.empty()) {
    const auto run = first_run(entries);
    StepBuilder call(flow.scope(), fetching_only);
    add_entries(call.arg("fetch"), run);
    const PendingCall pending = call.build();
    Reply& values = co_await flow.send(pending);
    for (std::size_t i = 0; i < run.size(); ++i) run[i]->fetched(values[i]);
    entries = entries.subspan(run.size());
  }
}

// Transactions that take their locks in the order of the keys cannot wait for each other.
Task<> Unit::lock(Flow& flow, std::vector<Entry*> entries, bool fetching) {
  std::erase_if(entries, [](const Entry* entry) { return entry->locked; });
  if (entries.empty()) co_return;
  for (Entry* entry : entries) enlist(*entry);
  std::ranges::sort(entries, {}, &Entry::lock_key);

  const Instant now = Clock::now();
  const bool halved = gives_way_ && deadline_ < never;  // to leave time for the work
  WaitLoop loop(flow, halved ? now + (deadline_ - now) / 2 : deadline_);
  std::span<Entry* const> wanted = entries;
  auto attempt = [&]() -> Task<Attempt> {
    if (abandoned_) throw flow.scope().error(Errc::cancelled, "the transaction was rolled back");
    while (!wanted.empty()) {
      const std::optional<Duration> rest = co_await take(flow, wanted, fetching);
      if (!rest) continue;
      if (gives_way_ && wanted.front()->lock_key() < last_lock_) break;
      loop.listen_on(lock::channel_of(*wanted.front()->lock.value().target));
      co_return Attempt::refused(*rest);
    }
    co_return Attempt::done();
  };
  co_await loop.run(attempt);
  if (wanted.empty()) co_return;
  throw wanted.front()->member->scope.error(gives_way_ ? Errc::conflict : Errc::timeout,
                                            "another transaction has kept " +
                                                in_quotes(wanted.front()->lock_key()) +
                                                " locked; this one is rolled back");
}

// Drops from `wanted` what it gets. If it is refused, it gives the rest of the holder's lease.
Task<std::optional<Duration>> Unit::take(Flow& flow, std::span<Entry* const>& wanted,
                                         bool fetching) {
  const auto run = first_run(wanted);
  const Scope& object = run.front()->member->scope;
  Part& part = parts_.at(slot_of(object));
  const Instant asked = Clock::now();
  const Duration lease =
      deadline_ < never ? Duration(deadline_ - asked) : flow.engine().config.lock_watchdog_timeout;

  const Scope scope{object.target, flow.scope().timeout};
  const Terms terms{part.receipt, id_, std::max(lease.milliseconds(), 1ms).count(), fetching};
  const bool one = run.size() == 1 && run.front()->member->store == &map_store;
  const PendingCall pending =
      one ? take_one_call(scope, terms, *run.front()) : take_call(scope, terms, run);

  const bool earlier_copy = std::exchange(part.copy_at_large, true);
  Reply& answers = co_await flow.send(pending);
  part.copy_at_large = earlier_copy || pending.call().resent();
  for (Entry* entry : run) {
    Reply& answer = one ? answers : answers[static_cast<std::size_t>(wanted.data() - run.data())];
    if (answer.is_integer()) {
      co_return answer.integer() < 0 ? Duration::forever() : Milliseconds(answer.integer() + 1);
    }
    if (fetching) entry->fetched(answer);
    note_locked(*entry, asked);
    wanted = wanted.subspan(1);
  }
  co_return std::nullopt;
}

void Unit::enlist(Entry& entry) {
  if (entry.lock) return;
  const Scope& object = entry.member->scope;
  if (++locks_ > max_locks) {
    throw object.error(Errc::invalid_argument, "a transaction can write up to 100,000 entries");
  }
  Scope lock = lock_of(entry);
  const std::uint16_t slot = slot_of(object);
  if (slot_of(lock) != slot) {
    throw object.error(
        Errc::invalid_argument,
        "on a cluster its lock would be in another slot; give the name a {hash tag}");
  }
  entry.lock = std::move(lock);

  auto part = parts_.find(slot);
  if (part == parts_.end()) {
    std::string receipt = object.target->prefixed("redgrid_transaction") + ':' + id_;
    part = parts_.emplace(slot, Part{object, std::move(receipt)}).first;
  }
  part->second.entries.push_back(&entry);
}

void Unit::note_locked(Entry& entry, Instant asked) {
  if (std::exchange(entry.locked, true)) return;
  last_lock_ = std::max<std::string_view>(last_lock_, entry.lock_key());
  if (deadline_ < never) return;
  // A lock that lapses is found out by the commit.
  auto renewal = std::make_shared<Renewal>(entry.lock.value(), id_);
  if (renewal->begin(asked)) renewals_.push_back(std::move(renewal));
}

void Unit::end_renewals() {
  for (const auto& renewal : std::exchange(renewals_, {})) renewal->release().start();
}

}  // namespace redgrid::detail::transaction
