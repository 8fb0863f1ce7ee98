#include <redgrid/object.hpp>

#include "core/target.hpp"
#include "executor/command.hpp"
#include "object/each_key.lua.hpp"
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
constexpr Command rename_keys{.script = &lua::rename, .frame = add_side_keys};

}  // namespace

PendingCall exists(const Scope& scope) { return CallBuilder(scope, key_exists).build(); }
PendingCall del(const Scope& scope) { return CallBuilder(scope, unlink_keys).build(); }
PendingCall time_to_live(const Scope& scope) { return CallBuilder(scope, key_ttl).build(); }

PendingCall expire(const Scope& scope, Ttl ttl) {
  if (ttl.length <= 0ms) {
    throw scope.error(Errc::invalid_argument, "a time to live must be positive; del() deletes");
  }
  return CallBuilder(scope, on_each_key).arg("pexpire").arg(ttl.length.count()).build();
}

PendingCall expire_at(const Scope& scope, std::chrono::system_clock::time_point time) {
  const auto since_epoch = std::chrono::floor<Milliseconds>(time.time_since_epoch());
  return CallBuilder(scope, on_each_key).arg("pexpireat").arg(since_epoch.count()).build();
}

PendingCall clear_expire(const Scope& scope) {
  return CallBuilder(scope, on_each_key).arg("persist").build();
}

PendingCall rename(const Scope& scope, std::string_view name, bool replace) {
  const Scope destination = scope.sibling(name);
  CallBuilder call(scope, rename_keys);
  add_side_keys(*destination.target, call.key(destination.target->key));
  return call.arg(replace ? "replace" : "keep").build();
}

}  // namespace redgrid::detail::object
