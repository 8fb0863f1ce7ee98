#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

#include <redgrid/future.hpp>
#include <redgrid/reply.hpp>

namespace redgrid {

/// A place in a scan. The default is the start.
struct Cursor {
  std::uint64_t position = 0;
};

/// How many items a scan asks for at a time.
inline constexpr std::size_t default_page_size = 1000;

/// One step of a scan. It may be empty without being the last.
template <class T>
struct Page {
  std::vector<T> items;
  /// Where the next step begins.
  Cursor next;

  /// Whether the scan is complete.
  [[nodiscard]] bool last() const noexcept { return next.position == 0; }
};

/// An input iterator over a scan. It keeps one page, and fetches the next while that is read.
///
/// An object that is iterated this way sets `std::ranges::disable_sized_range`: adaptors would
/// count up to its `size()`, and so run past the end if another client removed something.
template <class T>
class ScanIterator {
 public:
  using value_type = T;
  using difference_type = std::ptrdiff_t;
  using iterator_concept = std::input_iterator_tag;

  ScanIterator() = default;
  explicit ScanIterator(detail::Function<Future<Page<T>>(Cursor)> fetch)
      : state_(std::make_shared<State>(std::move(fetch))) {
    turn_pages();
  }

  T& operator*() const { return state_->page.items[state_->index]; }
  T* operator->() const { return &**this; }

  ScanIterator& operator++() {
    ++state_->index;
    turn_pages();
    return *this;
  }
  void operator++(int) { ++*this; }

  bool operator==(std::default_sentinel_t /*end*/) const noexcept {
    return !state_ || state_->index == state_->page.items.size();
  }

 private:
  struct State {
    explicit State(detail::Function<Future<Page<T>>(Cursor)> source)
        : fetch(std::move(source)), ahead(fetch(Cursor())) {}

    detail::Function<Future<Page<T>>(Cursor)> fetch;
    Future<Page<T>> ahead;
    Page<T> page;
    std::size_t index = 0;
  };

  void turn_pages() {
    State& state = *state_;
    while (state.index == state.page.items.size() && state.ahead.valid()) {
      state.page = state.ahead.get();
      state.index = 0;
      if (!state.page.last()) state.ahead = state.fetch(state.page.next);
    }
  }

  std::shared_ptr<State> state_;
};

namespace detail {

/// The nearest page size that the server accepts.
constexpr std::size_t page_size(std::size_t wanted) {
  return std::clamp<std::size_t>(wanted, 1, INT32_MAX);
}

/// Reads the cursor of a SCAN reply.
Cursor cursor_of(const Reply& reply);

}  // namespace detail
}  // namespace redgrid
