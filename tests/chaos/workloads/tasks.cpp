#include <chrono>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>

#include <redgrid/services/scheduled_executor_service.hpp>

#include "chaos/client/workload.hpp"

namespace redgrid::chaos::tasks_workload {
namespace {

const NamedTask<std::string(std::string, int)> echo("echo");

/// Takes its time, and fails now and then.
std::string run_echo(const std::string& text, int milliseconds) {
  std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
  if (now().count() % 10 == 0) throw std::runtime_error("a planned failure");
  return text;
}

/// Every process is a worker. Those that last also submit, and wait for as long as it takes.
bool step(Worker& worker) {
  const RScheduledExecutorService executor(worker.client, worker.name,
                                           {.max_attempts = 0, .result_ttl = Ttl{4min}});
  if (!worker.kept) {
    TaskRegistry tasks;
    tasks.add(echo, run_echo);
    worker.kept = std::make_shared<Workers>(
        executor.register_workers(tasks, {.concurrency = 1, .retry_delay = {50ms, 200ms}}));
  }
  if (worker.site.mortal) return true;

  const std::string id = worker.fresh_id();
  const auto task = echo(id, worker.dice.between(0, worker.dice.one_in(10) ? 3000 : 200));
  const auto delay = worker.dice.millis(-1000, 1000);
  TaskFuture<std::string> result;
  worker.site.history.record(
      {.kind = Kind::delay, .object = worker.name, .id = id, .limit = delay.count()});
  worker.write(id, [&] {
    result = delay > 0ms ? executor.schedule(task, Delay{delay}) : executor.submit(task);
  });
  try {
    worker.saw(result.get());
    return true;
  } catch (const Error& error) {
    // The task is unknown. That counts as a loss, which only a failover can excuse.
    if (error.errc() == Errc::invalid_argument) return false;
    throw;
  }
}

const Enlisted enlisted({.name = "tasks", .step = step});

}  // namespace
}  // namespace redgrid::chaos::tasks_workload
