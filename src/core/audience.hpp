#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "core/mailbox.hpp"

namespace redgrid::detail {

/// The mailboxes of those who listen for one type of event. Thread-safe.
template <class Event>
class Audience {
 public:
  using Member = std::shared_ptr<Mailbox<Event>>;

  /// Whether an event is worth making.
  [[nodiscard]] bool present() const noexcept { return present_.load(std::memory_order_relaxed); }

  void tell(const Event& event, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    for (const Member& member : members_) member->push(event, bytes);
  }

  void add(Member member) {
    const std::scoped_lock lock(mutex_);
    members_.push_back(std::move(member));
    present_ = true;
  }

  void remove(const Member& member) {
    const std::scoped_lock lock(mutex_);
    std::erase(members_, member);
    present_ = !members_.empty();
  }

 private:
  std::atomic<bool> present_{false};
  std::mutex mutex_;
  std::vector<Member> members_;
};

}  // namespace redgrid::detail
