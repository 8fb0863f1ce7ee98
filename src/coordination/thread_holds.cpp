#include "coordination/thread_holds.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace redgrid::detail {
namespace {

struct SameObject {
  std::size_t operator()(const Target* target) const noexcept {
    return std::hash<std::string>()(target->key);
  }
  bool operator()(const Target* a, const Target* b) const noexcept {
    return a->engine == b->engine && a->kind == b->kind && a->key == b->key;
  }
};

struct Table {
  // Each key is its hold's own target.
  std::unordered_map<const Target*, ThreadHold, SameObject, SameObject> holds;
  std::size_t prune_at = 0;
};

// A plain pointer stays usable in static destructors, which run after thread-local ones.
thread_local Table* table = nullptr;

struct ThreadExit {
  ThreadExit() = default;
  ThreadExit(const ThreadExit&) = delete;
  ThreadExit& operator=(const ThreadExit&) = delete;
  ~ThreadExit() {
    std::unique_ptr<Table> ended(std::exchange(table, nullptr));
    for (const auto& [target, entry] : ended->holds) entry.hold->lose();
  }
};

}  // namespace

ThreadHold* find_thread_hold(const Target& target) {
  if (table == nullptr) return nullptr;
  const auto found = table->holds.find(&target);
  return found == table->holds.end() ? nullptr : &found->second;
}

void add_thread_hold(std::shared_ptr<Hold> hold) {
  if (table == nullptr) {
    table = new Table;
    thread_local const ThreadExit at_exit;
  }
  auto& holds = table->holds;
  // Fixed leases that are left to run out would otherwise pile up.
  if (holds.size() >= table->prune_at) {
    std::erase_if(holds, [](const auto& entry) { return !entry.second.hold->held(); });
    table->prune_at = std::max<std::size_t>(64, 2 * holds.size());
  }
  const Target* target = hold->scope().target.get();
  holds.erase(target);
  holds.emplace(target, ThreadHold{std::move(hold), 1});
}

void remove_thread_hold(const Target& target) { table->holds.erase(&target); }

}  // namespace redgrid::detail
