#include <ranges>

#include <redgrid/collections/arguments.hpp>
#include <redgrid/collections/multimap_core.hpp>

#include "codec/highway_hash.hpp"
#include "collections/multimap_change.lua.hpp"
#include "collections/multimap_each_key.lua.hpp"
#include "collections/multimap_page.lua.hpp"
#include "collections/multimap_remove_keys.lua.hpp"
#include "collections/multimap_rename.lua.hpp"
#include "collections/multimap_survey.lua.hpp"
#include "core/target.hpp"
#include "core/time.hpp"
#include "executor/command.hpp"

namespace redgrid::detail::multimap {
namespace {

constexpr Command read_values(std::string_view name) {
  return {.name = name, .effect = Effect::read, .own_keys = true};
}

/// What differs between sets and lists of values.
struct Container {
  std::string_view word;
  Command all, count, find;
};

constexpr Container sets{"set", read_values("SMEMBERS"), read_values("SCARD"),
                         read_values("SISMEMBER")};
constexpr Container lists{"list", read_values("LRANGE"), read_values("LLEN"), read_values("LPOS")};

constexpr Command change_values{.script = &lua::multimap_change};
constexpr Command survey_values{.script = &lua::multimap_survey, .effect = Effect::read};
constexpr Command remove_with_values{.script = &lua::multimap_remove_keys};
constexpr Command on_each_key{.script = &lua::multimap_each_key};
constexpr Command rename_keys{.script = &lua::multimap_rename};
// A cursor means nothing to another server.
constexpr Command key_page{.name = "HSCAN", .effect = Effect::master_read};
constexpr Command value_page{
    .script = &lua::multimap_page, .effect = Effect::master_read, .own_keys = true};

// Enough to fill a page with small collections, and little to send again after a large one.
constexpr std::size_t keys_per_step = 100;

const Container& container(const Scope& scope) {
  return scope.target->kind == &set_kind ? sets : lists;
}

std::string values_prefix(const Scope& scope) { return scope.target->suffixed(""); }

std::string values_name(const Scope& scope, std::string_view key) {
  return scope.target->suffixed(hash128_base64(key));
}

CallBuilder on_values(const Scope& scope, const Command& command, std::string_view key) {
  CallBuilder call(scope, command);
  call.key(values_name(scope, key));
  return call;
}

CallBuilder on_everything(const Scope& scope, std::string_view command) {
  CallBuilder call(scope, on_each_key);
  call.arg(values_prefix(scope)).arg(command);
  return call;
}

}  // namespace

constexpr Kind set_kind{"RSetMultimap"};
constexpr Kind list_kind{"RListMultimap"};

CallBuilder change(const Scope& scope, std::string_view step, std::string_view key) {
  const std::string hash = hash128_base64(key);
  CallBuilder call(scope, change_values);
  call.key(scope.target->suffixed(hash));
  call.shared(container(scope).word).shared(step).shared(key).shared(hash);
  return call;
}

CallBuilder survey(const Scope& scope, std::string_view step) {
  CallBuilder call(scope, survey_values);
  call.arg(container(scope).word).arg(values_prefix(scope)).arg(step);
  return call;
}

PendingCall remove_keys(const Scope& scope, const std::vector<std::string>& keys) {
  CallBuilder call(scope, remove_with_values);
  for (const std::string& key : keys) call.key(values_name(scope, key));
  for (const std::string& key : keys) call.arg(key);
  return call.if_no_args(Reply(0)).build();
}

PendingCall values(const Scope& scope, std::string_view key) {
  CallBuilder call = on_values(scope, container(scope).all, key);
  if (&container(scope) == &lists) call.arg(0).arg(-1);
  return call.build();
}

PendingCall count(const Scope& scope, std::string_view key) {
  return on_values(scope, container(scope).count, key).build();
}

CallBuilder find(const Scope& scope, std::string_view key) {
  return on_values(scope, container(scope).find, key);
}

PendingCall del(const Scope& scope) { return on_everything(scope, "unlink").build(); }
PendingCall clear_expire(const Scope& scope) { return on_everything(scope, "persist").build(); }

PendingCall expire(const Scope& scope, Ttl ttl) {
  if (ttl.length.count() <= 0) {
    throw scope.error(Errc::invalid_argument, "a time to live must be positive; del() deletes");
  }
  return on_everything(scope, "pexpire").arg(ttl.length.count()).build();
}

PendingCall expire_at(const Scope& scope, std::chrono::system_clock::time_point time) {
  const auto since_epoch = std::chrono::floor<Milliseconds>(time.time_since_epoch());
  return on_everything(scope, "pexpireat").arg(since_epoch.count()).build();
}

PendingCall rename(const Scope& scope, std::string_view name, bool replace) {
  const Scope destination = scope.sibling(name);
  CallBuilder call(scope, rename_keys);
  call.key(destination.target->key).arg(values_prefix(scope)).arg(values_prefix(destination));
  return call.arg(replace ? "replace" : "keep").build();
}

Walk::Walk(Scope scope, std::optional<std::string> only) : scope_(std::move(scope)) {
  if (only) {
    keys_.push_back(std::move(*only));
  } else {
    index_cursor_ = Cursor();
  }
}

PendingCall Walk::next() const {
  if (keys_.empty()) return scan_from({scope_, key_page}, *index_cursor_, default_page_size);
  CallBuilder call(scope_, value_page);
  for (const std::string& key : keys_ | std::views::take(keys_per_step)) {
    call.key(values_name(scope_, key));
  }
  return call.arg(container(scope_).word).arg(value_cursor_).arg(capped(default_page_size)).build();
}

Walk::Entries Walk::advance(Reply& reply) {
  std::vector<Reply>& items = reply[1].elements();
  if (keys_.empty()) {
    index_cursor_ = cursor_of(reply);
    if (index_cursor_->position == 0) index_cursor_.reset();
    for (std::size_t i = 0; i < items.size(); i += 2) keys_.push_back(std::move(items[i].text()));
    return {};
  }

  value_cursor_ = reply[0].text();
  Entries entries;
  for (Reply& list : items) {
    for (Reply& value : list.elements()) entries.emplace_back(keys_.at(0), std::move(value.text()));
    if (&list != &items.back() || value_cursor_ == "0") keys_.pop_front();
  }
  return entries;
}

}  // namespace redgrid::detail::multimap
