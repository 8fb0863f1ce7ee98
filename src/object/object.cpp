#include <redgrid/object.hpp>

#include "core/target.hpp"
#include "executor/command.hpp"
#include "object/each_key.lua.hpp"
#include "object/either_key.lua.hpp"
#include "object/rename.lua.hpp"

namespace redgrid::detail::object {
namespace {

void add_side_keys(const Target& target, CallBuilder& call) {
  if (target.kind->side_keys == nullptr) return;
  for (const std::string& key : target.kind->side_keys(target)) call.key(key);
}

constexpr Command key_exists{.name = "EXISTS", .effect = Effect::read};
constexpr Command key_ttl{.name = "PTTL", .effect = Effect::read};
constexpr Command unlink_keys{.name = "UNLINK", .frame = add_side_keys};
constexpr Command on_each_key{.script = &lua::each_key, .frame = add_side_keys};
constexpr Command on_either_key{.script = &lua::either_key, .frame = add_side_keys};
constexpr Command read_either_key{
    .script = &lua::either_key, .effect = Effect::read, .frame = add_side_keys};
constexpr Command rename_keys{.script = &lua::rename, .frame = add_side_keys};

bool outlives_main_key(const Scope& scope) { return scope.target->kind->outlives_main_key; }

PendingCall inspect(const Scope& scope, const Command& of_main_key) {
  if (!outlives_main_key(scope)) return CallBuilder(scope, of_main_key).build();
  return CallBuilder(scope, read_either_key).arg(of_main_key.name).build();
}

CallBuilder on_all_keys(const Scope& scope) {
  return {scope, outlives_main_key(scope) ? on_either_key : on_each_key};
}

}  // namespace

PendingCall exists(const Scope& scope) { return inspect(scope, key_exists); }
PendingCall del(const Scope& scope) { return CallBuilder(scope, unlink_keys).build(); }
PendingCall time_to_live(const Scope& scope) { return inspect(scope, key_ttl); }

PendingCall expire(const Scope& scope, Ttl ttl) {
  if (ttl.length <= 0ms) {
    throw scope.error(Errc::invalid_argument, "a time to live must be positive; del() deletes");
  }
  return on_all_keys(scope).arg("pexpire").arg(ttl.length.count()).build();
}

PendingCall expire_at(const Scope& scope, std::chrono::system_clock::time_point time) {
  const auto since_epoch = std::chrono::floor<Milliseconds>(time.time_since_epoch());
  return on_all_keys(scope).arg("pexpireat").arg(since_epoch.count()).build();
}

PendingCall clear_expire(const Scope& scope) { return on_all_keys(scope).arg("persist").build(); }

PendingCall rename(const Scope& scope, std::string_view name, bool replace) {
  const Scope destination = scope.sibling(name);
  CallBuilder call(scope, rename_keys);
  add_side_keys(*destination.target, call.key(destination.target->key));
  call.arg(replace ? "replace" : "keep");
  if (outlives_main_key(scope)) call.arg(2);
  return call.build();
}

}  // namespace redgrid::detail::object
