// task_worker URL LEASE_MS [JOURNAL]: works for the executor "jobs" until its input ends.
// "note" writes its number and the steady clock to the journal; "hang" says so and never ends.

#include <array>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string>
#include <thread>

#include <fcntl.h>
#include <unistd.h>

#include <redgrid/services/executor_service.hpp>

int main(int count, char** arguments) {
  const int journal = count > 3 ? open(arguments[3], O_WRONLY | O_CREAT | O_APPEND, 0600) : -1;

  redgrid::TaskRegistry tasks;
  tasks.add(redgrid::NamedTask<int(int)>("note"), [journal](int number) {
    const std::array<std::int64_t, 2> entry{
        number, std::chrono::steady_clock::now().time_since_epoch().count()};
    if (write(journal, entry.data(), sizeof entry) != sizeof entry) std::abort();
    return -number;
  });
  tasks.add(redgrid::NamedTask<void()>("hang"), [] {
    std::cout << "hanging" << std::endl;
    std::this_thread::sleep_for(std::chrono::hours(1));
  });

  const redgrid::Lease lease{std::chrono::milliseconds(std::stoi(arguments[2]))};
  const redgrid::Workers workers =
      redgrid::RExecutorService(redgrid::Client(arguments[1]), "jobs", {.lease = lease})
          .register_workers(tasks, {.concurrency = 4, .prefetch = 200});
  std::cin.get();
}
