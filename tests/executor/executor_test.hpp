#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <stdexcept>
#include <stop_token>
#include <thread>
#include <utility>

#include <redgrid/services/scheduled_executor_service.hpp>

#include "support/collector.hpp"
#include "support/failures.hpp"
#include "support/object_test.hpp"

namespace redgrid::test {

class ExecutorTest : public ObjectTest {
 protected:
  ExecutorTest() {
    tasks.add(add, [](int a, int b) { return a + b; });
    tasks.add(flaky, [this](int failures) {
      const int run = ++runs;
      if (run <= failures) throw std::runtime_error("out of paper");
      return run;
    });
    tasks.add(gated, [this](const std::stop_token& stop) {
      ++runs;
      while (!open && !stop.stop_requested()) std::this_thread::sleep_for(1ms);
      if (stop.stop_requested()) ++stopped;
    });
  }

  /// A client that never looks for itself, so that a lost message shows.
  [[nodiscard]] Client attentive() const {
    Config settings = config;
    settings.recheck_interval = 1h;
    return Client(settings);
  }

  /// Workers of another client.
  Workers hire(std::size_t concurrency = 1, std::size_t prefetch = 0,
               ExecutorOptions options = {}) {
    return RExecutorService(attentive(), "jobs", options)
        .register_workers(tasks, {concurrency, prefetch, {10ms, 40ms}}, errors.adder());
  }

  [[nodiscard]] bool has_run(int times) const {
    return eventually([&] { return runs >= times; }, 20s);
  }

  const NamedTask<int(int, int)> add{"add"};
  /// Throws that many times, and then returns the number of its run.
  const NamedTask<int(int)> flaky{"flaky"};
  /// Runs until `open` is set or it is stopped.
  const NamedTask<void()> gated{"gated"};
  TaskRegistry tasks;

  std::atomic<int> runs = 0;
  std::atomic<int> stopped = 0;
  std::atomic<bool> open = false;
  Collector<Error> errors;
  const RScheduledExecutorService executor{attentive(), "jobs", {.max_attempts = 3}};
};

}  // namespace redgrid::test
