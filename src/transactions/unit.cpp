#include "transactions/unit.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include <redgrid/collections/cache_core.hpp>

namespace redgrid::detail::transaction {
namespace {

constexpr Kind kind{"Transaction"};

bool applies(const Change& change, const Stored& old) {
  if (change.when == When::absent) return !old;
  if (change.when == When::present) return old.has_value();
  return change.when != When::equal || old == change.expected;
}

Outcome apply(Change& change, Entry& entry) {
  Outcome outcome{std::string(entry.key), change.when == When::blindly ? Stored() : entry.look()};
  outcome.applied = applies(change, outcome.old);
  if (outcome.applied) {
    if (!change.limits.kept || !entry.written) entry.limits = change.limits;
    entry.value = std::move(change.value);
    entry.written = true;
  }
  return outcome;
}

}  // namespace

void Entry::fetched(Reply& reply) { fetched(reply.is_nil() ? Stored() : std::move(reply.text())); }

void Entry::fetched(Stored now) {
  stale = stale || (seen && now != stored);
  stored = std::move(now);
}

const Stored& Entry::look() {
  if (written) return value;
  seen = true;
  return stored;
}

Entry& Member::entry(std::string key) {
  const auto [place, added] = entries.try_emplace(std::move(key));
  Entry& found = place->second;
  if (added) {
    found.member = this;
    found.key = place->first;
    found.seen = listed;
  }
  return found;
}

Unit::Unit(Engine& engine, const TransactionOptions& options)
    : scope_(make_scope(engine, kind, {})),
      options_(options),
      id_(engine.unique_id()),
      deadline_(deadline_after(options.timeout)) {
  if (options.timeout == Duration() || options.response_timeout == Duration() ||
      options.replica_ack_timeout == Duration()) {
    throw scope_.error(Errc::invalid_argument,
                       "its timeouts must be positive; for no limit use Duration::forever()");
  }
}

Task<Outcomes> Unit::read(Flow& flow, const Store& store, std::vector<std::string> keys) {
  Line::Place place(line_, flow);
  co_await place.turn();
  check_open(flow);

  Member& object = member(flow.scope(), store);
  std::vector<Entry*> entries;
  std::vector<Entry*> unlocked;
  for (std::string& key : keys) {
    Entry* entry = entries.emplace_back(&object.entry(std::move(key)));
    if (!entry->locked) unlocked.push_back(entry);
  }
  co_await fetch(flow, unlocked);

  Outcomes outcomes;
  outcomes.reserve(entries.size());
  for (Entry* entry : entries) outcomes.push_back({std::string(entry->key), entry->look()});
  co_return outcomes;
}

Task<Outcomes> Unit::read_all(Flow& flow, const Store& store) {
  Line::Place place(line_, flow);
  co_await place.turn();
  check_open(flow);

  Member& object = member(flow.scope(), store);
  const PendingCall listing = store.list(flow.scope()).build();
  Reply& words = co_await flow.send(listing);
  std::unordered_map<const Entry*, Stored> present;
  for (std::size_t i = 0; i < words.elements().size(); i += store.members ? 1 : 2) {
    const Entry& entry = object.entry(std::move(words[i].text()));
    present[&entry] = store.members ? std::string() : std::move(words[i + 1].text());
  }
  object.listed = true;

  Outcomes outcomes;
  for (auto& [key, entry] : object.entries) {
    entry.fetched(std::move(present[&entry]));
    if (const Stored& value = entry.look()) outcomes.push_back({key, value});
  }
  co_return outcomes;
}

Task<std::size_t> Unit::count(Flow& flow, const Store& store) {
  Line::Place place(line_, flow);
  co_await place.turn();
  check_open(flow);

  std::vector<Entry*> written;
  for (auto& [key, entry] : member(flow.scope(), store).entries) {
    if (entry.written) written.push_back(&entry);
  }
  co_await fetch(flow, written);
  const PendingCall counting = store.size(flow.scope()).build();
  std::int64_t size = (co_await flow.send(counting)).integer();
  for (const Entry* entry : written) size += (entry->value ? 1 : 0) - (entry->stored ? 1 : 0);
  // An entry may have gone between the two calls.
  co_return static_cast<std::size_t>(std::max<std::int64_t>(size, 0));
}

Task<Outcomes> Unit::write(Flow& flow, const Store& store, std::vector<Change> changes) {
  Line::Place place(line_, flow);
  co_await place.turn();
  try {
    check_open(flow);
    if (!changes.empty()) check_slot(flow.scope());
    Member& object = member(flow.scope(), store);
    std::vector<Entry*> entries;
    entries.reserve(changes.size());
    bool fetching = false;
    for (Change& change : changes) {
      cache::checked_limit(flow.scope(), change.limits.ttl);
      cache::checked_limit(flow.scope(), change.limits.max_idle);
      entries.push_back(&object.entry(std::move(change.key)));
      fetching = fetching || change.when != When::blindly;
    }
    co_await lock(flow, entries, fetching);

    Outcomes outcomes;
    outcomes.reserve(changes.size());
    for (std::size_t i = 0; i < changes.size(); ++i) {
      outcomes.push_back(apply(changes[i], *entries[i]));
    }
    co_return outcomes;
  } catch (...) {
    // Whoever drops this write's future must not commit the others without it.
    fail();
    throw;
  }
}

Task<> Unit::lock_ahead(Flow& flow, const Unit& earlier) {
  Line::Place place(line_, flow);
  co_await place.turn();
  std::vector<Entry*> entries;
  for (const auto& [name, object] : earlier.members_) {
    for (const auto& [key, entry] : object.entries) {
      if (entry.lock) entries.push_back(&member(object.scope, *object.store).entry(key));
    }
  }
  co_await lock(flow, std::move(entries), true);
}

void Unit::check_open(const Flow& flow) const {
  if (failure_) {
    const Error cause = as_error(failure_);
    throw scope_.error(cause.errc(), cause.what());
  }
  if (ended_) {
    throw scope_.error(Errc::invalid_argument, "it is committed or rolled back; begin another");
  }
  flow.throw_if_interrupted();
  if (Clock::now() >= deadline_) {
    throw scope_.error(Errc::timeout, "it has outlasted TransactionOptions::timeout");
  }
}

Member& Unit::member(const Scope& object, const Store& store) {
  Member& found = members_.try_emplace(object.target->key, Member{object, &store}).first->second;
  if (found.store != &store) {
    throw object.error(Errc::wrong_type, "the transaction has this name as another kind of object");
  }
  return found;
}

std::uint16_t Unit::slot_of(const Scope& object) const {
  return engine_of(scope_).config.mode == Mode::cluster ? object.target->slot : 0;
}

void Unit::check_slot(const Scope& object) {
  const std::uint16_t slot = slot_of(object);
  if (written_slot_.value_or(slot) != slot && options_.atomicity == Atomicity::whole) {
    throw object.error(Errc::invalid_argument,
                       "a transaction on a cluster needs its objects in one slot; give the names "
                       "one {hash tag}, or accept Atomicity::per_slot");
  }
  written_slot_ = slot;
}

void Unit::fail() noexcept {
  if (std::exchange(ended_, true)) return;
  failure_ = std::current_exception();
  end_renewals();
  for (const auto& [slot, part] : std::exchange(parts_, {})) free_later(part);
}

}  // namespace redgrid::detail::transaction
