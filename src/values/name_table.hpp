#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "core/target.hpp"

namespace redgrid::detail {

/// A `State` for each object of a client, which is safe to lose: a full table forgets those that
/// are not in use.
template <class State>
class NameTable final : public Service {
 public:
  explicit NameTable(Engine& /*engine*/) {}

  static std::shared_ptr<State> of(const Scope& scope) {
    Engine& engine = engine_of(scope);
    // The parent may have held the mutex, and the operation is about to be refused.
    if (engine.forked()) return std::make_shared<State>();
    return engine.service<NameTable>().find(scope.target->key);
  }

 private:
  static constexpr std::size_t capacity = 10'000;

  std::shared_ptr<State> find(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = states_.find(key); found != states_.end()) return found->second;
    if (states_.size() >= capacity) {
      std::erase_if(states_, [](const auto& entry) { return entry.second.use_count() == 1; });
    }
    return states_.emplace(key, std::make_shared<State>()).first->second;
  }

  std::mutex mutex_;
  std::unordered_map<std::string, std::shared_ptr<State>> states_;
};

}  // namespace redgrid::detail
