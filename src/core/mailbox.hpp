#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "core/worker_pool.hpp"

namespace redgrid::detail {

/// A bounded queue whose items reach user code in order, one at a time, on a worker pool.
/// Items that do not fit are dropped, and the gap is reported where they would have been.
template <class Item>
class Mailbox : public std::enable_shared_from_this<Mailbox<Item>> {
 public:
  Mailbox(WorkerPool pool, std::size_t max_items, std::size_t max_bytes)
      : pool_(std::move(pool)), max_items_(max_items), max_bytes_(max_bytes) {}
  virtual ~Mailbox() = default;

  void push(Item item, std::size_t bytes) {
    {
      const std::scoped_lock lock(mutex_);
      if (items_ >= max_items_ || bytes_ >= max_bytes_) {
        ++dropped_;
        return;
      }
      queue_.push_back({std::move(item), std::exchange(dropped_, 0)});
      ++items_;
      bytes_ += bytes;
      if (std::exchange(draining_, true)) return;
    }
    schedule();
  }

 protected:
  virtual void receive(Item& item) noexcept = 0;
  virtual void overflowed(std::size_t dropped) noexcept = 0;

 private:
  struct Entry {
    Item item;
    std::size_t dropped_before;
  };

  void schedule() {
    pool_.post([self = this->shared_from_this()] { self->drain(); });
  }

  // One helping at a time, so that a busy mailbox does not keep a thread from the others.
  void drain() {
    std::unique_lock lock(mutex_);
    helping_.swap(queue_);
    const std::size_t bytes = bytes_;
    const std::size_t dropped_after = std::exchange(dropped_, 0);
    lock.unlock();

    for (Entry& entry : helping_) {
      if (entry.dropped_before > 0) overflowed(entry.dropped_before);
      receive(entry.item);
    }
    if (dropped_after > 0) overflowed(dropped_after);
    const std::size_t items = helping_.size();
    helping_.clear();

    lock.lock();
    items_ -= items;
    bytes_ -= bytes;
    draining_ = !queue_.empty() || dropped_ > 0;
    if (!draining_) return;
    lock.unlock();
    schedule();
  }

  WorkerPool pool_;
  std::size_t max_items_;
  std::size_t max_bytes_;
  std::vector<Entry> helping_;

  std::mutex mutex_;
  std::vector<Entry> queue_;
  std::size_t items_ = 0;  // the helping included
  std::size_t bytes_ = 0;
  std::size_t dropped_ = 0;
  bool draining_ = false;
};

}  // namespace redgrid::detail
