// The executor, from Asio coroutines.

#include <redgrid/asio.hpp>
#include <redgrid/services/executor_service.hpp>

#include "harness/coroutines.hpp"
#include "redgrid/objects.hpp"

namespace bench {
namespace {

using boost::asio::use_awaitable;

void execute(Run& run) {
  const redgrid::NamedTask<bool()> empty("empty");
  redgrid::TaskRegistry tasks;
  tasks.add(empty, [] { return true; });

  const redgrid::RExecutorService executor(connect(run), "executor");
  const auto workers = executor.register_workers(tasks, {.concurrency = 8});
  const auto submitter = executor.async();
  coroutines(run, [&](Caller& caller) -> Coroutine {
    while (caller.next()) {
      auto result = submitter.invoke(empty());
      const bool done = co_await result(use_awaitable);
      check(done);
    }
  });
  check(executor.task_count() == 0);
}

const Workloads workloads{{"executor.async", execute}};

}  // namespace
}  // namespace bench
