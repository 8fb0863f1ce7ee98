#include "core/thread.hpp"

#include <csignal>
#include <utility>

#include <pthread.h>

namespace redgrid::detail {

std::thread start_thread(const char* name, Function<void()> body) {
  return std::thread([name, body = std::move(body)]() mutable {
    sigset_t signals;
    sigfillset(&signals);
    // Faults belong to the thread that causes them, and profilers sample every thread.
    for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGPROF}) sigdelset(&signals, own);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    pthread_setname_np(pthread_self(), name);
    body();
  });
}

unsigned fork_generation() noexcept {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++forks; });
  return forks.load(std::memory_order_relaxed);
}

}  // namespace redgrid::detail
