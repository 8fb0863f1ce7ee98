#include "sweep/timing.hpp"

#include <algorithm>
#include <atomic>
#include <barrier>
#include <future>
#include <limits>
#include <random>
#include <vector>

#include <unistd.h>

#include "driver/machine.hpp"

namespace bench::sweep {
namespace {

using Clock = std::chrono::steady_clock;
using Microseconds = std::chrono::duration<double, std::micro>;

/// The first window is the warm-up. An operation that overruns many windows gets only two.
constexpr int window_count = 4;
constexpr int overrun = 8;

/// Keeps the clocks of the windows that the callers go through together.
class Windows {
 public:
  Windows(pid_t server, Clock::duration length) : server_(server), length_(length) {}

  [[nodiscard]] bool open() const { return Clock::now() < began_ + length_; }
  [[nodiscard]] bool finished() const { return finished_; }
  [[nodiscard]] Cost best() const { return best_; }
  void count(std::size_t operations) { operations_ += operations; }

  /// Called between windows, while every caller waits.
  void turn() {
    const Clock::time_point now = Clock::now();
    const auto client = cpu_time(getpid());
    const auto server = cpu_time(server_);
    const auto each = [count = static_cast<double>(operations_.exchange(0))](Microseconds time) {
      return time.count() / count;
    };
    if (turns_ > 1) {
      const Cost cost{each(now - began_), each(client - client_cpu_), each(server - server_cpu_)};
      if (cost.us < best_.us) best_ = cost;
      finished_ = turns_ == window_count || now - began_ > overrun * length_;
    }
    ++turns_;
    client_cpu_ = client;
    server_cpu_ = server;
    began_ = Clock::now();
  }

 private:
  pid_t server_;
  Clock::duration length_;
  int turns_ = 0;
  bool finished_ = false;
  Clock::time_point began_;
  std::chrono::nanoseconds client_cpu_{};
  std::chrono::nanoseconds server_cpu_{};
  std::atomic<std::size_t> operations_ = 0;
  Cost best_{.us = std::numeric_limits<double>::infinity()};
};

/// `slot` numbers the call among all that are in flight.
void choose(Item& item, const Load& load, std::size_t slot, std::minstd_rand& random) {
  const Shape& shape = load.shape;
  const std::size_t slots = shape.callers * load.in_flight;
  const std::size_t object = random() % shape.objects;
  const std::size_t index = random() % shape.elements;
  switch (load.pick) {
    case Pick::present:
      return item.renumber(object, index);
    case Pick::absent:
      return item.renumber(object, shape.elements + slot);
    case Pick::fresh:
      return item.renumber(object, shape.elements + std::atomic_ref(load.risen)++);
    case Pick::rising:
      return item.renumber(object, std::atomic_ref(load.risen)++ + index);
    case Pick::own_object:
      return item.renumber(slot + slots * (object % std::max(shape.objects / slots, 1UL)), index);
  }
}

}  // namespace

Cost time(const Load& load, pid_t server, std::chrono::microseconds window) {
  // Many threads take a while to all get going.
  Windows windows(server, window + window * load.shape.callers / 200);
  std::barrier gate(static_cast<std::ptrdiff_t>(load.shape.callers),
                    [&]() noexcept { windows.turn(); });
  // In turn, or their connections would overflow the server's backlog.
  std::vector<Round> rounds(load.shape.callers);
  std::ranges::generate(rounds, load.begin);
  const auto call = [&](std::size_t caller) {
    try {
      std::minstd_rand random(caller + 1);
      std::vector items(load.in_flight, Item(load.shape));
      const Round& round = rounds[caller];
      for (gate.arrive_and_wait(); !windows.finished(); gate.arrive_and_wait()) {
        do {
          std::size_t slot = caller * load.in_flight;
          for (Item& item : items) choose(item, load, slot++, random);
          round(items);
          windows.count(items.size());
        } while (windows.open());
      }
    } catch (...) {
      gate.arrive_and_drop();
      throw;
    }
  };
  std::vector<std::future<void>> callers;
  while (callers.size() < load.shape.callers) {
    callers.push_back(std::async(std::launch::async, call, callers.size()));
  }
  for (auto& caller : callers) caller.get();
  return windows.best();
}

void cover(const Shape& shape, std::size_t objects, std::size_t elements, const Round& round) {
  const std::size_t total = objects * elements;
  std::vector items(std::min<std::size_t>(total, 4'000), Item(shape));
  for (std::size_t done = 0; done < total;) {
    const auto part = std::span(items).first(std::min(items.size(), total - done));
    for (Item& item : part) {
      item.renumber(done / elements, done % elements);
      ++done;
    }
    round(part);
  }
}

}  // namespace bench::sweep
