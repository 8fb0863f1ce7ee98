#pragma once

#include <algorithm>
#include <deque>
#include <mutex>

#include "coordination/flow.hpp"

namespace redgrid::detail::transaction {

/// Lets flows run one at a time, in the order in which they came.
class Line {
 public:
  /// A flow's place, which it keeps until it is done.
  class Place {
   public:
    Place(Line& line, Flow& flow) : line_(line), flow_(flow) {
      const std::scoped_lock lock(line_.mutex_);
      line_.flows_.push_back(&flow_);
    }
    Place(const Place&) = delete;
    Place& operator=(const Place&) = delete;
    ~Place() {
      const std::scoped_lock lock(line_.mutex_);
      line_.flows_.erase(std::find(line_.flows_.begin(), line_.flows_.end(), &flow_));
      if (!line_.flows_.empty()) line_.flows_.front()->wake();
    }

    /// Waits until the earlier flows are done, even if interrupted.
    Task<> turn() {
      while (!first()) co_await flow_.sleep_until(never);
    }

   private:
    [[nodiscard]] bool first() const {
      const std::scoped_lock lock(line_.mutex_);
      return line_.flows_.front() == &flow_;
    }

    Line& line_;
    Flow& flow_;
  };

  /// Wakes the flow whose turn it is.
  void nudge() {
    const std::scoped_lock lock(mutex_);
    if (!flows_.empty()) flows_.front()->wake();
  }

 private:
  std::mutex mutex_;
  std::deque<Flow*> flows_;
};

}  // namespace redgrid::detail::transaction
