#pragma once

#include <concepts>
#include <memory>
#include <stop_token>
#include <utility>

#include <redgrid/detail/function.hpp>
#include <redgrid/detail/pending.hpp>
#include <redgrid/error.hpp>
#include <redgrid/future.hpp>

namespace redgrid {
namespace detail {

/// Cancels, when it is destroyed, those of its operations that have not ended.
class OpenWaits {
 public:
  OpenWaits();
  ~OpenWaits();

  /// Thread-safe.
  void add(const AnyPending& wait);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The future of a queue's next element.
template <class Queue>
using Take = decltype(std::declval<const Queue&>().async().take(std::stop_token()));

}  // namespace detail

/// A queue's elements or a topic's messages, one `Future` at a time. Make one from any queue that
/// has `take`, or with a topic's `stream()`. It keeps its client running, and destroying it
/// cancels the futures that still wait.
template <class T>
class [[nodiscard]] Stream {
 public:
  /// Begins the wait for one item.
  using Source = detail::Function<Future<T>(std::stop_token)>;

  /// A stream without a source.
  Stream() = default;

  /// Reads a queue. Nothing is taken until `next` asks for it.
  template <class Queue>
    requires std::same_as<detail::Take<Queue>, Future<T>>
  explicit Stream(const Queue& queue)
      : Stream(Source([queue = queue.async()](std::stop_token stop) {
          return queue.take(std::move(stop));
        })) {}

  explicit Stream(Source source) : state_(std::make_unique<State>()) {
    state_->source = std::move(source);
  }

  /// Waits for the next item. No item is lost if the future is cancelled or dropped, and the
  /// stream goes on after an error. Thread-safe.
  [[nodiscard]] Future<T> next(std::stop_token stop = {}) {
    if (!state_) throw Error(Errc::invalid_argument, "the stream is empty or has been moved from");
    Future<T> item = state_->source(std::move(stop));
    state_->waits.add(item.pending());
    return item;
  }

  /// Whether it has a source.
  explicit operator bool() const noexcept { return state_ != nullptr; }

 private:
  struct State {
    Source source;
    detail::OpenWaits waits;  // cancelled while the source still keeps the client running
  };

  std::unique_ptr<State> state_;
};

template <class Queue>
Stream(const Queue&) -> Stream<decltype(std::declval<detail::Take<Queue>>().get())>;

}  // namespace redgrid
