#pragma once

#include <atomic>
#include <thread>

#include <redgrid/detail/function.hpp>

namespace redgrid::detail {

/// Starts a named thread that leaves the process's signals to the application's threads.
std::thread start_thread(const char* name, Function<void()> body);

/// Rises in the child at each fork, which leaves the child without any of our threads.
unsigned fork_generation() noexcept;
/// The same count, for the hot path. It moves only once `fork_generation` has been called.
inline std::atomic<unsigned> forks{0};

}  // namespace redgrid::detail
