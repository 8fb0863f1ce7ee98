// Uses a limiter, a lock and an expiry under a wall clock that is wrong, and says what it sees.
// It keeps the lock until its input ends. Usage: skewed_clock URL SECONDS

#include <atomic>
#include <chrono>
#include <ctime>
#include <iostream>
#include <string>
#include <thread>

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <redgrid/collections/map.hpp>
#include <redgrid/locks/lock.hpp>
#include <redgrid/locks/rate_limiter.hpp>

namespace {

std::atomic<int> skew{0};
std::atomic<int> suspension{0};

}  // namespace

// Takes the place of the C library's, for this program and for the libraries that it loads.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
  const auto result = static_cast<int>(syscall(SYS_clock_gettime, clock, time));
  if (result == 0 && clock == CLOCK_REALTIME) time->tv_sec += skew;
  if (result == 0 && clock == CLOCK_BOOTTIME) time->tv_sec += suspension;
  return result;
}

// The kernel's clock is not skewed, and some standard libraries time their waits by the wall clock.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                      const timespec* time) {
  const timespec real{time->tv_sec - skew, time->tv_nsec};
  return pthread_cond_clockwait(condition, mutex, CLOCK_REALTIME, &real);
}

int main(int /*count*/, char** arguments) {
  using namespace std::chrono_literals;
  using std::chrono::steady_clock;
  skew = std::stoi(arguments[2]);
  std::cout << std::unitbuf << std::chrono::system_clock::now().time_since_epoch() / 1us << '\n';

  const redgrid::Client client(arguments[1]);
  const redgrid::RRateLimiter limiter(client, "limiter");
  int granted = 0;
  while (limiter.try_acquire()) ++granted;
  std::cout << "permits granted: " << granted << '\n';

  const redgrid::RMap<int, int> map(client, "map");
  map.put(1, 1);
  map.expire(redgrid::Ttl{25s});

  const redgrid::RLock lock(client, "lock");
  const redgrid::LockGuard guard = lock.acquire(redgrid::Lease{25s});
  const auto start = steady_clock::now();
  const bool refused = !lock.try_lock_until(std::chrono::system_clock::now() + 100ms);
  std::cout << "waited in full: " << (refused && steady_clock::now() - start >= 100ms) << '\n';
  std::cout << "held: " << guard.held() << '\n';
  suspension = 25;
  std::cout << "held after a suspension: " << guard.held() << '\n';
  while (!guard.stop_token().stop_requested()) std::this_thread::sleep_for(10ms);
  std::cout << "a new hold: " << redgrid::RLock(client, "other").acquire(redgrid::Lease{20s}).held()
            << '\n';
  std::cin.get();
}
