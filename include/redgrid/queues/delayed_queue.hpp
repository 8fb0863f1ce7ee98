#pragma once

#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <redgrid/detail/encode.hpp>
#include <redgrid/queues/delayed_core.hpp>
#include <redgrid/queues/queue.hpp>

namespace redgrid {
namespace detail::delayed {

/// Reads the element in a member. It writes only the element: the core adds the header.
template <class T>
struct MemberCodec {
  [[nodiscard]] std::string encode(const T& element) const {
    std::string scratch;
    return std::string(coder.encode(element, scratch));
  }
  [[nodiscard]] T decode(std::string_view member) const {
    return coder.decode(std::string(element_of(member)));
  }

  Coder<T> coder;
};

/// The methods of `RQueue` that work on the list of members as they are.
template <class T, class View>
class Offers : protected RQueue<T, View> {
  using Queue = RQueue<T, View>;

 public:
  Offers(Binding binding, Coder<T> members, View view = {})
      : Queue(std::move(binding), std::move(members), view) {}

  using Queue::begin, Queue::end, Queue::scan, Queue::read_all, Queue::peek;
  using Queue::empty, Queue::size, Queue::exists, Queue::del;
  using Queue::expire, Queue::expire_at, Queue::clear_expire, Queue::remain_time_to_live;
};

}  // namespace detail::delayed

/// Holds elements back until they are due, and then adds them to a destination queue. Shared with
/// Java's `RDelayedQueue`.
///
/// Elements move only while some client has opened the delayed queue, which constructing one does.
/// `size`, `peek`, `read_all`, `scan` and iteration see those that wait, in the order offered.
template <class T, class View = view::Blocking>
class RDelayedQueue
    : public detail::Viewable<RDelayedQueue<T, View>, detail::delayed::Offers<T, View>> {
  using Base = detail::Viewable<RDelayedQueue, detail::delayed::Offers<T, View>>;
  template <class R>
  using Return = typename View::template Return<R>;

 public:
  using Base::Base;
  /// Opens the delayed queue of any kind of queue, with that queue's codec and way of adding. The
  /// client goes on transferring after this handle has gone.
  explicit RDelayedQueue(const RQueue<T, View>& destination)
    requires view::Immediate<View>
      : Base(detail::delayed::open(detail::HandleAccess::binding(destination)),
             detail::delayed::MemberCodec<T>{detail::HandleAccess::settings(destination)}) {}

  /// The destination's name.
  [[nodiscard]] std::string_view name() const noexcept {
    return detail::delayed::name(this->scope());
  }

  /// Has `element` added to the destination after `delay`, and never earlier.
  Return<void> offer(const T& element, Delay delay) const {
    const detail::Scope& scope = this->scope();
    return this->deliver(
        detail::delayed::offer(scope, detail::encode_for(scope, this->coder(), element), delay),
        detail::decode::nothing);
  }

  /// Withdraws and returns the element that was offered first, whether or not it is due.
  [[nodiscard]] Return<std::optional<T>> poll() const {
    return this->deliver(detail::delayed::poll(this->scope()),
                         [decode = this->optional_element()](Reply& polled) {
                           return decode(polled.is_nil() ? polled : polled[0]);
                         });
  }

  /// Whether a waiting element has the same encoded bytes.
  [[nodiscard]] Return<bool> contains(const T& element) const {
    return this->deliver(find("contains").arg(this->coder(), element), detail::decode::flag);
  }
  /// Whether every element of a range is waiting.
  template <class Range = std::initializer_list<T>>
  [[nodiscard]] Return<bool> contains_all(Range&& elements) const {
    return this->deliver(find("contains").args(this->coder(), elements), detail::decode::flag);
  }

  /// Withdraws the first equal element; false if none is waiting.
  Return<bool> remove(const T& element) const {
    return this->deliver(find("remove").arg(this->coder(), element), detail::decode::flag);
  }
  /// Withdraws every element that equals one of a range, and returns how many.
  template <class Range = std::initializer_list<T>>
  Return<std::size_t> remove_all(Range&& elements) const {
    return this->deliver(find("remove_all").args(this->coder(), elements), detail::decode::count);
  }
  /// Withdraws every element. The destination keeps what it has.
  Return<void> clear() const {
    return this->deliver(detail::object::del(this->scope()), detail::decode::nothing);
  }

  /// Stops this client's transfers until the queue is opened again. Its elements stay, and other
  /// clients go on moving them.
  void destroy() const { detail::delayed::destroy(this->scope()); }

 private:
  [[nodiscard]] detail::CallBuilder find(std::string_view action) const {
    return detail::delayed::find(this->scope(), action);
  }
};

template <class T, class View>
RDelayedQueue(const RQueue<T, View>&) -> RDelayedQueue<T, View>;

}  // namespace redgrid

template <class T, class View>
inline constexpr bool std::ranges::disable_sized_range<redgrid::RDelayedQueue<T, View>> = true;
