#include "stage.hpp"

#include <chrono>
#include <cstdlib>
#include <iostream>
#include <stdexcept>

#include <redgrid/testing/redis_server.hpp>

namespace tour {
namespace {

void lead(const std::string& program, std::initializer_list<Scene> scenes) {
  const redgrid::testing::RedisServer server;
  const redgrid::Client client(server.url());
  std::cout << "Started a private server at " << server.url() << '\n';
  for (const Scene& scene : scenes) {
    std::cout << '\n' << scene.title << std::endl;
    Workers workers({program, server.url(), std::string(scene.title)});
    scene.lead(client, workers);
    workers.join();
  }
  std::cout << "\nEvery check passed.\n";
}

}  // namespace

void Workers::start(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    std::vector<std::string> command = command_;
    command.emplace_back(name);
    processes_.emplace_back(std::move(command));
  }
}

void Workers::join() {
  for (const auto& process : std::exchange(processes_, {})) {
    if (process.wait(std::chrono::minutes(1)) != 0) throw std::runtime_error("a worker failed");
  }
}

void check(bool holds, const std::string& claim) {
  if (!holds) throw std::runtime_error("this check does not hold: " + claim);
  std::cout << "  ok  " << claim << std::endl;
}

int run(int argc, char** argv, std::initializer_list<Scene> scenes) try {
  if (argc == 1) {
    lead(argv[0], scenes);
    return EXIT_SUCCESS;
  }
  // A worker's arguments are the server's URL, its scene's title and its name.
  for (const Scene& scene : scenes) {
    if (argc != 4 || scene.title != argv[2]) continue;
    scene.work(redgrid::Client(argv[1]), argv[3]);
    return EXIT_SUCCESS;
  }
  throw std::invalid_argument("a tour takes no arguments");
} catch (const std::exception& error) {
  std::cerr << argv[0] << ": " << error.what() << '\n';
  return EXIT_FAILURE;
}

}  // namespace tour
