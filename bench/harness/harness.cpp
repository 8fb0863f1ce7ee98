#include "harness/harness.hpp"

#include <cstdlib>
#include <iostream>
#include <limits>
#include <thread>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace bench {

using namespace std::chrono_literals;

const std::vector<Entry>& entries() {
  static const auto all = [] {
    std::vector<Entry> made;
    made.reserve(entry_count);
    for (std::size_t i = 0; i < entry_count; ++i) {
      made.emplace_back(fmt::format("key:{}", i), fmt::format("{:v>64}", i));
    }
    return made;
  }();
  return all;
}

void fail(std::source_location where) {
  fmt::print(stderr, "{}:{}: wrong result\n", where.file_name(), where.line());
  std::_Exit(EXIT_FAILURE);
}

Run::Run(Setup setup) : setup_(std::move(setup)) {
  for (std::size_t i = 0; i < setup_.clients * setup_.callers_per_client; ++i) {
    callers_.emplace_back(i, i % setup_.clients);
  }
}

void Run::threads(const std::function<void(Caller&)>& body) {
  drive([&](std::deque<Caller>& callers) {
    std::deque<std::jthread> threads;
    for (auto& caller : callers) threads.emplace_back(body, std::ref(caller));
  });
}

void Run::drive(const std::function<void(std::deque<Caller>&)>& load) {
  const std::jthread loading(load, std::ref(callers_));
  std::cout << "started" << std::endl;
  std::string request;
  for (double share = 0; std::cin >> request && request == "count" && std::cin >> share;) {
    const auto below = share * std::numeric_limits<std::uint32_t>::max();
    for (auto& caller : callers_) caller.sample_below_ = static_cast<std::uint32_t>(below);
    report_counts();
  }
  for (auto& caller : callers_) caller.stopping_ = true;
}

void Run::report_counts() const {
  std::vector<std::uint64_t> counts(setup_.clients);
  for (const auto& caller : callers_) counts[caller.client()] += caller.completed_;
  if (counter_) counts = {*counter_};
  const std::chrono::nanoseconds now = Caller::Clock::now().time_since_epoch();
  std::cout << fmt::format("{} {}", now.count(), fmt::join(counts, " ")) << std::endl;
}

void Run::check_reaches_total(const std::atomic<std::uint64_t>& counter) const {
  const auto deadline = Caller::Clock::now() + 10s;
  while (counter < total() && Caller::Clock::now() < deadline) std::this_thread::sleep_for(1ms);
  check(counter == total());
}

std::uint64_t Run::total() const {
  std::uint64_t sum = 0;
  for (const auto& caller : callers_) sum += caller.completed_;
  return sum;
}

std::vector<std::chrono::nanoseconds> Run::latencies() const {
  std::vector<std::chrono::nanoseconds> all;
  for (const auto& caller : callers_) {
    all.insert(all.end(), caller.latencies_.begin(), caller.latencies_.end());
  }
  return all;
}

}  // namespace bench
