#pragma once

/// \file
/// A view decides only how an operation's result comes back. Every object has the view as its
/// last template argument, and offers the others through `async()` and `in(batch)`.

#include <type_traits>
#include <utility>

#include <redgrid/batch.hpp>
#include <redgrid/detail/pending.hpp>
#include <redgrid/future.hpp>

namespace redgrid::view {

/// Methods return their result, or throw.
struct Blocking {
  template <class T>
  using Return = T;

  template <class Raw, class Decode>
  auto deliver(detail::Pending<Raw> pending, Decode decode) const {
    pending.run();
    return std::move(pending).take(decode);
  }
};

/// Methods return a `Future` for an operation that is already under way.
struct Async {
  template <class T>
  using Return = Future<T>;

  template <class Raw, class Decode>
  auto deliver(detail::Pending<Raw> pending, Decode decode) const {
    pending.start();
    return Future<std::invoke_result_t<Decode&, Raw&>>(std::move(pending), std::move(decode));
  }
};

/// Methods return a `Future` for a command that waits for `Batch::execute`.
class Batched {
 public:
  template <class T>
  using Return = Future<T>;

  explicit Batched(Batch& batch) noexcept : batch_(&batch) {}

  template <class Decode>
  auto deliver(detail::PendingCall pending, Decode decode) const {
    batch_->add(pending);
    return Future<std::invoke_result_t<Decode&, Reply&>>(std::move(pending), std::move(decode));
  }

  template <class Raw, class Decode>
  auto deliver(detail::Pending<Raw> /*steps*/, Decode /*decode*/) const {
    static_assert(sizeof(Decode) == 0,
                  "this method waits or takes several steps, which a batch cannot hold: call it on "
                  "the object, or on async()");
    return Future<std::invoke_result_t<Decode&, Raw&>>();
  }

 private:
  Batch* batch_;
};

// A compiler shows these names when it refuses a method that the view lacks.
template <class View>
inline constexpr bool is_outside_a_batch =
    std::is_same_v<View, Blocking> || std::is_same_v<View, Async>;
template <class View>
inline constexpr bool is_neither_async_nor_in_a_batch = std::is_same_v<View, Blocking>;

/// A view for operations that wait or take several steps, which a batch cannot hold.
template <class View>
concept Immediate = is_outside_a_batch<View>;

/// The view for what is tied to the calling thread.
template <class View>
concept Synchronous = is_neither_async_nor_in_a_batch<View>;

/// Any of the views.
template <class View>
concept Any = Immediate<View> || std::is_same_v<View, Batched>;

}  // namespace redgrid::view
