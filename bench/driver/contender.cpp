#include "contender.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <numeric>
#include <sstream>
#include <stdexcept>
#include <thread>
#include <vector>

#include <fmt/format.h>

namespace bench {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;
using Seconds = std::chrono::duration<double>;
using Microseconds = std::chrono::duration<double, std::micro>;

constexpr auto patience = 60s;
// Enough for a steady 99th percentile, and too few for reading the clock to cost anything.
constexpr double samples_per_s = 10'000;

std::vector<std::int64_t> numbers(const std::string& line) {
  std::istringstream words(line);
  return {std::istream_iterator<std::int64_t>(words), {}};
}

double percentile_us(const std::vector<std::int64_t>& sorted, std::size_t percent) {
  if (sorted.empty()) return 0;
  return Microseconds(nanoseconds(sorted[sorted.size() * percent / 100])).count();
}

}  // namespace

/// Running totals or, as a difference, what happened between two readings.
struct Contender::Tally {
  nanoseconds time;
  nanoseconds client_cpu;
  nanoseconds server_cpu;
  std::vector<std::int64_t> by_client;

  [[nodiscard]] double operations() const {
    return std::accumulate(by_client.begin(), by_client.end(), 0.0,
                           [](double sum, auto count) { return sum + static_cast<double>(count); });
  }
  [[nodiscard]] double rate() const { return operations() / Seconds(time).count(); }
  [[nodiscard]] double least_share() const {
    return static_cast<double>(std::ranges::min(by_client) * std::ssize(by_client)) / operations();
  }

  Tally operator-(const Tally& before) const {
    Tally since{time - before.time, client_cpu - before.client_cpu, server_cpu - before.server_cpu,
                by_client};
    std::ranges::transform(by_client, before.by_client, since.by_client.begin(), std::minus{});
    return since;
  }
};

Result Contender::measure(const Row& row, Servers& servers, const Schedule& schedule) {
  if (!process_) {
    process_.emplace(std::vector<std::string>{"taskset", "-c", std::to_string(core_), program_},
                     redgrid::testing::ProcessOptions{.piped = true});
  }
  try {
    return run(row, servers, schedule);
  } catch (...) {
    process_.reset();
    throw;
  }
}

Result Contender::run(const Row& row, Servers& servers, const Schedule& schedule) {
  servers.clear();
  const auto answer = ask(fmt::format("start {} 127.0.0.1 {} {:d} {} {}", row.workload,
                                      servers.port(), row.cluster, row.clients, row.callers));
  if (answer != "started") throw std::runtime_error("it answered: " + answer);

  // A period in which nothing completes, as on an overloaded machine, is extended.
  double share = 0;
  Tally latest = count(servers, share);
  const auto let_run = [&](std::chrono::milliseconds length) {
    const Tally before = latest;
    while (latest.operations() == before.operations()) {
      if (latest.time - before.time > patience) throw std::runtime_error("it makes no progress");
      std::this_thread::sleep_for(length);
      latest = count(servers, share);
    }
    return latest - before;
  };

  const Tally warm_up = let_run(schedule.warm_up);
  share = std::min(1.0, samples_per_s / warm_up.rate());
  const Tally warm = latest = count(servers, share);
  std::vector<Tally> windows;
  std::generate_n(std::back_inserter(windows), schedule.windows,
                  [&] { return let_run(schedule.window); });
  auto latencies = numbers(ask("stop"));

  std::ranges::sort(latencies);
  std::ranges::sort(windows, {}, &Tally::rate);
  const Tally& median = windows[windows.size() / 2];
  Result result{.ops_per_s = median.rate(),
                .client_us = Microseconds(median.client_cpu).count() / median.operations(),
                .server_us = Microseconds(median.server_cpu).count() / median.operations(),
                .p50_us = percentile_us(latencies, 50),
                .p99_us = percentile_us(latencies, 99)};
  if (row.clients > 1) result.least_share = (latest - warm).least_share();
  return result;
}

Contender::Tally Contender::count(const Servers& servers, double sampled_share) {
  const auto reply = numbers(ask(fmt::format("count {:.9f}", sampled_share)));
  if (reply.size() < 2) throw std::runtime_error("its counts are malformed");
  return {nanoseconds(reply.front()), cpu_time(process_->pid()), servers.cpu_time(),
          std::vector(reply.begin() + 1, reply.end())};
}

std::string Contender::ask(const std::string& request) {
  process_->write_line(request);
  if (auto reply = process_->read_line(patience)) return *reply;
  const auto status = process_->wait(1s);
  throw std::runtime_error(status ? fmt::format("it exited with status {}", *status)
                                  : fmt::format("it did not answer \"{}\"", request));
}

}  // namespace bench
