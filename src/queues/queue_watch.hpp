#pragma once

#include <list>
#include <mutex>
#include <string>
#include <unordered_map>

#include "coordination/flow.hpp"

namespace redgrid::detail {

/// Lines up one client's waiters for each list. The first keeps one command blocked in Redis that
/// takes nothing and returns when the list has an element; so a list costs one connection, however
/// many wait for it.
class QueueWatches final : public Service {
  struct Watch;

 public:
  /// A flow's place in the line for one list.
  class Place {
   public:
    Place(Flow& flow, Scope list);
    Place(const Place&) = delete;
    Place& operator=(const Place&) = delete;
    ~Place();

    /// Makes sure that the flow is woken when it is first and the list has an element.
    void watch(Instant deadline);
    /// The same, with `pop` sent right behind the blocking command; the flow is then woken when
    /// `pop` has ended. False, and nothing is sent, unless it is this place's turn to block.
    [[nodiscard]] bool watch_then(const PendingCall& pop, Instant deadline);

    /// After a successful pop: if the line is long, wakes a waiter for each element that is left.
    /// They would otherwise take turns, at a round trip each.
    void call_others();

    [[nodiscard]] const Scope& list() const noexcept { return list_; }

   private:
    friend QueueWatches;
    [[nodiscard]] Ref<Call> begin_block(Instant deadline, bool with_pop);

    QueueWatches& watches_;
    Flow& flow_;
    Scope list_;
    Watch* watch_;
    std::list<Place*>::iterator place_;
    bool pops_by_itself_ = false;
  };

  explicit QueueWatches(Engine& /*engine*/) {}

 private:
  struct Watch {
    std::list<Place*> line;
    bool blocked = false;
    bool counting = false;
    /// Why blocking can never work.
    std::exception_ptr refusal;
  };

  void on_block_ended(const Call& block);
  void on_counted(const PendingCall& count);
  void unblock(const std::string& key, std::exception_ptr refusal);

  std::mutex mutex_;
  std::unordered_map<std::string, Watch> watches_;
};

}  // namespace redgrid::detail
