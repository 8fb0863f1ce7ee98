#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <initializer_list>
#include <optional>
#include <random>
#include <source_location>
#include <string>
#include <utility>
#include <vector>

/// What every C++ contender is built on. It supplies `main`, which obeys the driver (see
/// driver/contender.hpp); a contender only registers its workloads.
namespace bench {

/// A key, and the 64-byte value that belongs to it.
using Entry = std::pair<std::string, std::string>;

inline constexpr std::size_t entry_count = 10'000;
inline constexpr std::size_t batch_size = 1'000;

/// The data that every row works on.
const std::vector<Entry>& entries();

[[noreturn]] void fail(std::source_location where);

/// Fails the row unless a result is right.
inline void check(bool right, std::source_location where = std::source_location::current()) {
  if (!right) fail(where);
}

/// One thread or coroutine of a row. Its body is a loop: `while (caller.next()) { ... }`.
class alignas(64) Caller {
 public:
  Caller(std::size_t index, std::size_t client) : index_(index), client_(client), random_(index) {}

  /// Ends the previous pass of the loop and begins one that counts as `operations`, unless the row
  /// is over. Only a random few passes read the clock.
  bool next(std::uint64_t operations = 1) {
    constexpr auto relaxed = std::memory_order_relaxed;
    if (began_) latencies_.push_back(Clock::now() - *std::exchange(began_, std::nullopt));
    completed_.store(completed_.load(relaxed) + std::exchange(pending_, operations), relaxed);
    if (stopping_.load(relaxed)) return false;
    if (draw() < sample_below_.load(relaxed) * operations) began_ = Clock::now();
    return true;
  }

  /// A random one of the entries.
  const Entry& entry() { return entries_[draw() % entry_count]; }
  /// This caller's number among all of the row's.
  [[nodiscard]] std::size_t index() const { return index_; }
  /// The number of the client that it must use.
  [[nodiscard]] std::size_t client() const { return client_; }

 private:
  friend class Run;
  using Clock = std::chrono::steady_clock;
  using Random =
      std::linear_congruential_engine<std::uint64_t, 6364136223846793005, 1442695040888963407, 0>;

  std::uint32_t draw() { return static_cast<std::uint32_t>(random_() >> 32); }

  std::size_t index_;
  std::size_t client_;
  Random random_;
  const Entry* entries_ = entries().data();
  std::uint64_t pending_ = 0;
  std::optional<Clock::time_point> began_;
  std::vector<std::chrono::nanoseconds> latencies_;
  std::atomic<std::uint64_t> completed_ = 0;
  std::atomic<std::uint32_t> sample_below_ = 0;
  std::atomic<bool> stopping_ = false;
};

/// Where a row runs, and how wide. The server starts empty.
struct Setup {
  std::string host;
  int port = 0;
  bool cluster = false;
  std::size_t clients = 0;
  std::size_t callers_per_client = 0;

  [[nodiscard]] std::string url() const { return "redis://" + host + ':' + std::to_string(port); }
};

/// One row on one contender. A workload prepares, calls `threads` or `bench::coroutines` once, and
/// then checks what is left.
class Run {
 public:
  explicit Run(Setup setup);

  [[nodiscard]] const Setup& setup() const { return setup_; }

  /// Runs `body` on a thread for each caller, and returns when the row is over.
  void threads(const std::function<void(Caller&)>& body);
  /// Runs `load`, which must take every caller through its loop, while answering the driver.
  void drive(const std::function<void(std::deque<Caller>&)>& load);

  /// Measures by this counter instead of by the callers' passes.
  void measure_by(const std::atomic<std::uint64_t>& counter) { counter_ = &counter; }
  /// Waits for a counter to reach the callers' total, and fails the row if it ends elsewhere.
  void check_reaches_total(const std::atomic<std::uint64_t>& counter) const;
  /// The operations of all callers, the warm-up included.
  [[nodiscard]] std::uint64_t total() const;

  /// The sampled latencies, once the row is over.
  [[nodiscard]] std::vector<std::chrono::nanoseconds> latencies() const;

 private:
  void report_counts() const;

  Setup setup_;
  std::deque<Caller> callers_;
  const std::atomic<std::uint64_t>* counter_ = nullptr;
};

/// Registers workloads under their names in rows.txt. Define one in each source file.
struct Workloads {
  Workloads(std::initializer_list<std::pair<const std::string, void (*)(Run&)>> named);
};

}  // namespace bench
