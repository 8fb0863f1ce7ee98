#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include <redgrid/testing/eventually.hpp>

namespace redgrid::test {

/// Gathers what callbacks on other threads are given.
template <class T>
class Collector {
 public:
  void add(T item) const { adder()(std::move(item)); }

  /// A callback that adds its argument, and may outlive this object.
  [[nodiscard]] auto adder() const {
    return [state = state_](T item) {
      const std::scoped_lock lock(state->mutex);
      state->items.push_back(std::move(item));
    };
  }

  /// What has come so far.
  [[nodiscard]] std::vector<T> items() const {
    const std::scoped_lock lock(state_->mutex);
    return state_->items;
  }

  /// Waits for `count` items, and gives all that have come by then or by the timeout.
  [[nodiscard]] std::vector<T> first(std::size_t count) const {
    static_cast<void>(testing::eventually([&] { return items().size() >= count; }));
    return items();
  }

 private:
  struct State {
    std::mutex mutex;
    std::vector<T> items;
  };
  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace redgrid::test
