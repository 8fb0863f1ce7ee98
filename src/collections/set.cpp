#include <redgrid/collections/set_core.hpp>

#include "collections/members.hpp"
#include "collections/set_retain.lua.hpp"
#include "collections/set_try_add.lua.hpp"
#include "core/target.hpp"

namespace redgrid::detail::set {
namespace {

constexpr Command move{.name = "SMOVE"};
constexpr Command pop_random = members::pop_command(
    [](const Scope& scope, Reply& popped) { members::put_back(scope, popped, {"sadd"}); });

}  // namespace

constexpr Kind kind{"RSet"};

constexpr Command add{.name = "SADD"};
constexpr Command try_add{.script = &lua::set_try_add};
constexpr Command remove{.name = "SREM"};
constexpr Command retain{.script = &lua::set_retain};
constexpr Command clear{.name = "UNLINK"};

constexpr Command contains{.name = "SMISMEMBER",
                           .effect = Effect::read,
                           .merge = Merge::same_keys,
                           .split = Split::element};
constexpr Command contains_each{.name = "SMISMEMBER", .effect = Effect::read};
constexpr Command size{.name = "SCARD", .effect = Effect::read};
constexpr Command read_all{.name = "SMEMBERS", .effect = Effect::read};
constexpr Command random{.name = "SRANDMEMBER", .effect = Effect::read};
constexpr Command scan{.name = "SSCAN", .effect = Effect::master_read};

constexpr Command read_union{.name = "SUNION", .effect = Effect::read};
constexpr Command read_intersection{.name = "SINTER", .effect = Effect::read};
constexpr Command read_diff{.name = "SDIFF", .effect = Effect::read};
constexpr Command store_union{.name = "SUNIONSTORE"};
constexpr Command store_intersection{.name = "SINTERSTORE"};
constexpr Command store_diff{.name = "SDIFFSTORE"};

PendingCall combine(const Scope& scope, const Command& command,
                    const std::vector<std::string>& names) {
  if (names.empty() && !command.reads()) {
    throw scope.error(Errc::invalid_argument, "name at least one set to store; clear() empties");
  }
  CallBuilder call(scope, command);
  for (const std::string& name : names) call.key(scope.sibling(name).target->key);
  return call.build();
}

CallBuilder move_to(const Scope& scope, std::string_view destination) {
  CallBuilder call(scope, move);
  call.key(scope.sibling(destination).target->key);
  return call;
}

PendingCall pop(const Scope& scope, std::size_t limit) {
  return members::pop(scope, pop_random, "spop", limit);
}

}  // namespace redgrid::detail::set
