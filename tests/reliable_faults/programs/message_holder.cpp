// Another consumer of the reliable queue called "jobs".
//   message_holder URL
// It takes a message and prints its value. When it reads a line, it acknowledges the message, and
// says whether that was "kept" or "lost".

#include <chrono>
#include <iostream>
#include <string>
#include <vector>

#include <redgrid/queues/reliable_queue.hpp>

int main(int argc, char** argv) {
  const std::vector<std::string> args(argv, argv + argc);
  auto config = redgrid::Config::from_url(args.at(1));
  config.lock_watchdog_timeout = std::chrono::milliseconds(600);
  config.log_sink = nullptr;
  const redgrid::RReliableQueue<int> jobs(redgrid::Client(config), "jobs");

  auto message = jobs.take();
  std::cout << message.value() << std::endl;
  std::cin.get();
  const bool held = message.held();
  const bool acknowledged = jobs.acknowledge(message);
  std::cout << (held || acknowledged ? "kept" : "lost") << std::endl;
}
