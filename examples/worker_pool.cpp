// A pool of workers that send mail, with retries, and report on a cron schedule.
//
//   worker_pool work              joins the pool; start as many as you like
//   worker_pool send ADDRESS...   submits a mail for each, and waits for the results

#include <chrono>
#include <cstdlib>
#include <iostream>
#include <span>
#include <stdexcept>
#include <string>
#include <syncstream>
#include <vector>

#include <redgrid/client.hpp>
#include <redgrid/collections/map.hpp>
#include <redgrid/services/scheduled_executor_service.hpp>
#include <redgrid/values/atomic.hpp>

#include "termination.hpp"

namespace {

using namespace std::chrono_literals;
using redgrid::Client;

// All that submitters and workers share.
constexpr auto pool_name = "mail";
const redgrid::NamedTask<std::string(std::string)> send_mail("send-mail");
const redgrid::NamedTask<void()> report("report");

// Stands in for a mail server that turns away each address's first two tries.
std::string deliver(const Client& client, const std::string& address) {
  const redgrid::RMap<std::string, int> tries(client, "mail:tries", redgrid::Codec::plain);
  const int attempt = tries.add_and_get(address, 1);
  if (!address.contains('@')) throw std::runtime_error("no such mailbox");
  if (attempt < 3) throw std::runtime_error("the mail server is busy");
  redgrid::RAtomicLong(client, "mail:sent").increment_and_get();
  return "sent on try " + std::to_string(attempt);
}

int work() {
  const example::Termination termination;
  const Client client(redgrid::Config::from_env());

  redgrid::TaskRegistry tasks;
  tasks.add(send_mail, [&](const std::string& address) { return deliver(client, address); });
  tasks.add(report, [&] {
    const auto sent = redgrid::RAtomicLong(client, "mail:sent").get();
    std::osyncstream(std::cout) << "report: " << sent << " sent" << std::endl;
  });

  const redgrid::RScheduledExecutorService pool(client, pool_name);
  redgrid::Workers workers =
      pool.register_workers(tasks, {.concurrency = 4, .retry_delay = {100ms, 2s}});
  // Every worker says this, and still there is one schedule, with one run every two seconds.
  pool.schedule("report", report(), redgrid::CronSchedule("*/2 * * * * ?"));

  termination.wait();
  workers.shutdown(10s);  // what has begun may finish; the rest stays for other workers
  return EXIT_SUCCESS;
}

int send(std::span<char*> addresses) {
  const Client client(redgrid::Config::from_env());
  const redgrid::RExecutorService pool(client, pool_name, {.max_attempts = 4});

  std::vector<redgrid::TaskFuture<std::string>> mails;
  for (const char* address : addresses) mails.push_back(pool.submit(send_mail(address)));

  int status = EXIT_SUCCESS;
  for (std::size_t i = 0; i < mails.size(); ++i) {
    const redgrid::Result<std::string> result = mails[i].result();
    std::cout << addresses[i] << ": " << (result ? *result : result.error().what()) << std::endl;
    if (!result) status = EXIT_FAILURE;  // it is a dead letter now
  }
  return status;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string mode = argc > 1 ? argv[1] : "";
  if (mode == "work" && argc == 2) return work();
  if (mode == "send" && argc > 2) return send({argv + 2, argv + argc});
  throw std::invalid_argument("usage: worker_pool work | worker_pool send ADDRESS...");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
