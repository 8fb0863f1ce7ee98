#include "core/sleeper.hpp"

#include <array>
#include <atomic>
#include <bit>
#include <climits>
#include <utility>

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <redgrid/detail/pending.hpp>

#include "core/event_loop.hpp"

namespace redgrid::detail {
namespace {

// A futex tells 32 kinds of waiter apart. Threads that share a seat only wake in vain.
constexpr unsigned seats_per_bell = 32;
constexpr unsigned bell_count = 64;

struct alignas(64) Bell {
  std::atomic<std::uint32_t> rings{0};
};
std::array<Bell, bell_count> bells;

struct PutOff {
  std::uint64_t bells = 0;
  std::array<std::uint32_t, bell_count> seats{};
};
thread_local PutOff put_off;

void ring(unsigned bell, std::uint32_t seats) noexcept {
  ++bells[bell].rings;
  syscall(SYS_futex, &bells[bell].rings, FUTEX_WAKE_BITSET_PRIVATE, INT_MAX, nullptr, nullptr,
          seats);
}

void wake_sleepers() noexcept {
  for (auto due = std::exchange(put_off.bells, 0); due != 0; due &= due - 1) {
    const auto bell = static_cast<unsigned>(std::countr_zero(due));
    ring(bell, std::exchange(put_off.seats[bell], 0));
  }
}

}  // namespace

Sleeper Sleeper::current() noexcept {
  static std::atomic<unsigned> seated{0};
  thread_local const auto seat =
      static_cast<std::uint16_t>(seated++ % (seats_per_bell * bell_count));
  return Sleeper(seat);
}

std::uint32_t Sleeper::rings() const noexcept { return bells[seat_ / seats_per_bell].rings; }

void Sleeper::sleep(std::uint32_t seen) const noexcept {
  syscall(SYS_futex, &bells[seat_ / seats_per_bell].rings, FUTEX_WAIT_BITSET_PRIVATE, seen, nullptr,
          nullptr, 1U << (seat_ % seats_per_bell));
}

void Sleeper::wake() const noexcept {
  const unsigned bell = seat_ / seats_per_bell;
  const std::uint32_t seat = 1U << (seat_ % seats_per_bell);
  if (EventLoop::current() == nullptr) return ring(bell, seat);
  if (put_off.bells == 0) after_round(wake_sleepers);
  put_off.bells |= std::uint64_t{1} << bell;
  put_off.seats[bell] |= seat;
}

}  // namespace redgrid::detail
