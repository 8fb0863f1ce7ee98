#pragma once

#include <memory>

#include "coordination/hold.hpp"

namespace redgrid::detail {

/// A hold that belongs to the calling thread, and how often the thread has entered it.
struct ThreadHold {
  std::shared_ptr<Hold> hold;
  unsigned count = 0;
};

/// The calling thread's hold on an object, which may have been lost since. Null if it has none.
ThreadHold* find_thread_hold(const Target& target);
/// Gives the calling thread a hold, in place of any lost one. If the thread exits with it, the
/// hold is no longer renewed.
void add_thread_hold(std::shared_ptr<Hold> hold);
void remove_thread_hold(const Target& target);

}  // namespace redgrid::detail
