#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <redgrid/collections/local_cache_core.hpp>
#include <redgrid/collections/map_core.hpp>

#include "codec/highway_hash.hpp"
#include "collections/local_cache/cache.hpp"
#include "collections/local_cache/invalidation.hpp"
#include "collections/local_cache/local_change.lua.hpp"
#include "collections/local_cache/local_cleared.lua.hpp"
#include "collections/local_cache/local_publish.lua.hpp"
#include "collections/local_cache/local_whole.lua.hpp"
#include "collections/map_change.lua.hpp"
#include "executor/call_words.hpp"
#include "object/rename.lua.hpp"

namespace redgrid::detail::local_cache {
namespace {

using Part = Call::Part;

constexpr Command change_entries{
    .script = &lua::local_change, .own_keys = true, .takes_publish_verb = true};
constexpr Command change_whole{
    .script = &lua::local_whole, .own_keys = true, .takes_publish_verb = true};
constexpr Command publish{
    .script = &lua::local_publish, .effect = Effect::idempotent, .takes_publish_verb = true};
constexpr Command count_cleared{.script = &lua::local_cleared, .takes_publish_verb = true};
constexpr Command publish_plainly{.name = "PUBLISH"};

// How long a write's own message is awaited: one of ours, and one that may be back already.
constexpr auto patience = 10s;
constexpr auto brief_patience = 1s;

bool runs(const Command& command, const Lua& script) {
  return command.script != nullptr && command.script->sha == script.sha;
}

bool always(const Reply& /*reply*/) { return true; }

// A write by key, in the words of local_change.lua.
struct Change {
  std::string_view condition;
  std::string_view action;
  std::string_view answer;

  [[nodiscard]] std::size_t width() const {
    return 1U + (condition == "equal" ? 1U : 0U) + (action == "del" ? 0U : 1U);
  }

  // The caller may be moving a text out of the reply meanwhile, so this looks at none.
  [[nodiscard]] auto spoke() const -> bool (*)(const Reply&) {
    if (condition == "any") return always;
    if (answer != "old") return [](const Reply& reply) { return reply.integer() != 0; };
    if (condition == "absent") return [](const Reply& reply) { return reply.is_nil(); };
    return [](const Reply& reply) { return !reply.is_nil(); };
  }
};

std::optional<Change> change_of(const Call& call) {
  const Command* command = &call.command();
  if (command == &map::put) return Change{"any", "set", "old"};
  if (command == &map::fast_put) return Change{"any", "set", "count"};
  if (command == &map::fast_put_if_absent) return Change{"absent", "set", "count"};
  if (command == &map::fast_remove) return Change{"present", "del", "count"};
  if (command == &map::add_integer) return Change{"any", "hincrby", "new"};
  if (command == &map::add_floating) return Change{"any", "hincrbyfloat", "new"};
  if (!runs(*command, lua::map_change)) return std::nullopt;
  const Words how = words_of(call, Part::shared);
  return Change{how[0], how[1], how[2]};
}

PendingCall announce_entries(Cache& cache, const Call& plain, const Change& change) {
  const LocalCacheOptions options = cache.options();
  const Sender sender = cache.next_sender();
  const bool updates = options.sync_strategy == SyncStrategy::update && change.action == "set";
  const Words words = words_of(plain, Part::own);
  std::vector<Hash> hashes;
  Words entries;
  for (std::size_t i = 0; i < words.size(); i += change.width()) {
    hashes.push_back(hash128(words[i]));
    if (updates) entries.insert(entries.end(), {words[i], words[i + change.width() - 1]});
  }

  CallBuilder call(plain.scope(), change_entries);
  for (const std::string_view key : words_of(plain, Part::keys)) call.key(key);
  if (options.log_updates) call.key(log_of(plain.target()));
  call.shared(channel_of(plain.target()))
      .shared(updates ? update_message(sender, entries) : invalidate_message(sender, hashes))
      .shared(options.log_updates ? packed(sender.cache + sender.write) + packed(hashes) : "")
      .shared(change.condition)
      .shared(change.action)
      .shared(change.answer);
  for (const std::string_view word : words) call.arg(word);

  PendingCall pending = call.build();
  cache.note_write(hashes, sender.write,
                   {&pending.call(), change.spoke(), Clock::now() + patience});
  return pending;
}

void note_whole(Cache& cache, Sender sender, const PendingCall& pending) {
  cache.note_write({&whole_map, 1}, sender.write,
                   {&pending.call(), always, Clock::now() + patience});
}

// `plain` unlinks its keys, or runs each_key.lua or rename.lua.
PendingCall announce_whole(Cache& cache, const Call& plain) {
  const Sender sender = cache.next_sender();
  const Words keys = words_of(plain, Part::keys);
  std::optional<Scope> destination;
  if (runs(plain.command(), lua::rename)) {
    destination = make_scope(plain.engine(), kind, std::string(keys[keys.size() / 2]));
  }

  CallBuilder call(plain.scope(), change_whole);
  for (const std::string_view key : keys) call.key(key);
  call.shared(channel_of(plain.target()))
      .shared(clear_message(sender))
      .shared(destination ? channel_of(*destination->target) : "");
  if (plain.command().script == nullptr) call.arg(plain.command().name);
  for (const std::string_view word : words_of(plain, Part::own)) call.arg(word);

  PendingCall pending = call.build();
  note_whole(cache, sender, pending);
  const auto other =
      destination ? existing_cache(plain.engine(), destination->target->key) : nullptr;
  if (other) note_whole(*other, other->next_sender(), pending);
  return pending;
}

std::vector<Hash> hashes_of(std::span<const std::string> keys) {
  std::vector<Hash> hashes;
  hashes.reserve(keys.size());
  for (const std::string& key : keys) hashes.push_back(hash128(key));
  return hashes;
}

}  // namespace

constexpr Kind kind{"RLocalCachedMap",
                    [](const Target& map) { return std::vector<std::string>{log_of(map)}; }};

PendingCall announced(Cache& cache, PendingCall& call) {
  const Call& plain = call.call();
  if (plain.command().reads() || plain.done() || plain.engine().refusal()) return std::move(call);
  const std::optional<Change> change = change_of(plain);
  return change ? announce_entries(cache, plain, *change) : announce_whole(cache, plain);
}

PendingCall clear_everywhere(Cache& cache, const Scope& scope) {
  const Sender sender = cache.next_sender();
  PendingCall pending =
      CallBuilder(scope, publish).arg(channel_of(*scope.target)).arg(clear_message(sender)).build();
  if (!engine_of(scope).refusal()) note_whole(cache, sender, pending);
  return pending;
}

void acknowledge(const Scope& map, Message::Type type, const std::string& request) {
  const bool cleared = type == Message::Type::clear;
  const Scope scope = make_scope(
      engine_of(map), kind,
      cleared ? map.target->key + ":clear:" + request : map.target->suffixed(request + ":topic"));
  CallBuilder call(scope, cleared ? count_cleared : publish_plainly);
  call.arg(cleared ? scope.target->prefixed("redisson_sc") : std::string(disable_ack_message));
  call.build().start();
}

std::string channel_of(const Target& map) { return map.suffixed("topic"); }

std::string invalidation_of(std::span<const std::string> keys) {
  return invalidate_message({}, hashes_of(keys));
}

std::string log_of(const Target& map) { return map.prefixed("redisson__cache_updates_log"); }

std::string log_record_of(const Target& map, std::span<const std::string> keys) {
  const auto cache = existing_cache(*map.engine, map.key);
  if (!cache || !cache->options().log_updates) return {};
  const Sender sender = cache->next_sender();
  return packed(sender.cache + sender.write) + packed(hashes_of(keys));
}

void forget(const Scope& map, std::span<const std::string> keys) {
  if (const auto cache = existing_cache(engine_of(map), map.target->key)) {
    cache->note_write(hashes_of(keys), 0, {nullptr, always, Clock::now() + brief_patience});
  }
}

}  // namespace redgrid::detail::local_cache
