#pragma once

#include <iterator>

#include <redgrid/queues/blocking_queue.hpp>
#include <redgrid/queues/priority_core.hpp>

namespace redgrid {

/// An `RQueue` whose head is its least element, shared with Java's `RPriorityQueue`.
///
///     RPriorityQueue<int> natural(client, "a");
///     RPriorityQueue<int> greatest_first(client, "b", std::greater());
///
/// A codec may follow either. Everyone who uses a queue must give it the same order. Changes wait
/// while a Java client holds the queue's lock; in a batch they fail with `Errc::conflict`.
template <class T, class View = view::Blocking>
class RPriorityQueue : public detail::Viewable<RPriorityQueue<T, View>,
                                               detail::priority::Ordered<T, RQueue<T, View>>> {
  using Base = detail::Viewable<RPriorityQueue, detail::priority::Ordered<T, RQueue<T, View>>>;

 public:
  using Base::Base;
};

/// A priority queue with the methods of `RBlockingQueue`, shared with Java's
/// `RPriorityBlockingQueue`.
template <class T, class View = view::Blocking>
class RPriorityBlockingQueue
    : public detail::Viewable<RPriorityBlockingQueue<T, View>,
                              detail::priority::Ordered<T, RBlockingQueue<T, View>>> {
  using Base = detail::Viewable<RPriorityBlockingQueue,
                                detail::priority::Ordered<T, RBlockingQueue<T, View>>>;

 public:
  using Base::Base;
};

}  // namespace redgrid

template <class T, class View>
inline constexpr bool std::ranges::disable_sized_range<redgrid::RPriorityQueue<T, View>> = true;
template <class T, class View>
inline constexpr bool std::ranges::disable_sized_range<redgrid::RPriorityBlockingQueue<T, View>> =
    true;
