#include "locks/lock_group.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include <redgrid/locks/multi_lock.hpp>

namespace redgrid::detail {
namespace {

constexpr Kind multi_lock{.label = "RMultiLock", .stored = false};
constexpr Kind red_lock{.label = "RRedLock", .stored = false};

bool precedes(const Group::Member& first, const Group::Member& second) {
  const Target& a = *first.scope.target;
  const Target& b = *second.scope.target;
  if (a.key != b.key) return a.key < b.key;
  const auto server = [](const Engine& engine) {
    return std::tuple(engine.config.addresses.front().to_string(), engine.config.database,
                      engine.id);
  };
  return server(*a.engine) < server(*b.engine);
}

[[noreturn]] void refuse(const Kind& kind, std::string_view cause) {
  throw Error(Errc::invalid_argument, fmt::format("{}: {}", kind.label, cause));
}

void check_distinct(const Group& group) {
  std::set<std::pair<const Engine*, std::string_view>> seen;
  const bool one_a_client = group.kind == &red_lock;
  for (const Group::Member& member : group.members) {
    const Target& lock = *member.scope.target;
    if (!seen.emplace(lock.engine.get(), one_a_client ? std::string_view() : lock.key).second) {
      refuse(*group.kind,
             lock.describe() + (one_a_client ? " shares its client with another member; each needs "
                                               "an independent server"
                                             : " is given twice, and would wait for itself"));
    }
  }
}

// Equal only for the same members, because a thread that holds one group may enter its equal.
std::string identity_of(const Group& group) {
  std::string text;
  for (const Group::Member& member : group.members) {
    const Target& lock = *member.scope.target;
    if (!text.empty()) text += ", ";
    text += fmt::format("{}[{}] {}", lock.kind->label, lock.key.size(), lock.key);
    if (lock.engine != group.engine) text += " of client " + lock.engine->id;
  }
  return text;
}

}  // namespace

std::shared_ptr<Session> Group::sessions() const {
  const auto all = std::make_shared<std::vector<std::shared_ptr<Session>>>();
  all->reserve(members.size());
  for (const Member& member : members) all->push_back(member.scope.session());
  return {all, all->front().get()};
}

Binding lock_group::bind(std::span<const AnyLock> members, Quorum quorum) {
  const auto group = std::make_shared<Group>();
  group->kind = quorum == Quorum::all ? &multi_lock : &red_lock;
  if (members.empty()) refuse(*group->kind, "it needs at least one lock");
  group->quorum = quorum == Quorum::all ? members.size() : members.size() / 2 + 1;

  Nanoseconds timeout{};
  for (const AnyLock& member : members) {
    group->members.push_back({member.scope(), &member.protocol()});
    timeout = std::max(timeout, member.scope().timeout);
  }
  check_distinct(*group);
  std::ranges::sort(group->members, precedes);
  group->engine = group->members.front().scope.target->engine;
  group->key = identity_of(*group);
  return {group->sessions(), Scope{group, timeout}};
}

}  // namespace redgrid::detail
