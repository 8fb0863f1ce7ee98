#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include <redgrid/testing/process.hpp>
#include <redgrid/testing/redis_server.hpp>

namespace redgrid::test {

using namespace std::chrono_literals;
using redgrid::testing::eventually;
using redgrid::testing::Process;

/// How long to wait for what must happen. A busy machine is slow to start a program.
inline constexpr auto patience = 30s;

/// A program's next line, or a remark that there is none.
inline std::string line_of(Process& program) {
  return program.read_line(patience).value_or("(no line)");
}

/// Skips lines until one begins with `start`.
[[nodiscard]] inline bool says(Process& program, std::string_view start) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (std::chrono::steady_clock::now() < deadline) {
    const auto line = program.read_line(patience);
    if (!line) return false;
    if (line->starts_with(start)) return true;
  }
  return false;
}

/// Runs the examples as a user does, with the environment naming a private server.
class ExampleTest : public ::testing::Test {
 protected:
  /// Starts any program. `settings` are more variables, as NAME=VALUE.
  [[nodiscard]] Process launch(const std::vector<std::string>& command,
                               const std::vector<std::string>& settings = {}) const {
    std::vector<std::string> all{"env",
                                 "REDGRID_CONFIG=", "REDGRID_URL=", "REDIS_URL=" + server.url()};
    all.insert(all.end(), settings.begin(), settings.end());
    all.insert(all.end(), command.begin(), command.end());
    return Process(std::move(all), {.piped = true});
  }

  /// Starts the example that is the first word.
  [[nodiscard]] Process start(std::vector<std::string> command,
                              const std::vector<std::string>& settings = {}) const {
    command.front().insert(0, EXAMPLES "/");
    return launch(command, settings);
  }

  [[nodiscard]] bool exists(const std::string& key) {
    return server.command({"EXISTS", key}).integer() == 1;
  }

  redgrid::testing::RedisServer server;
};

}  // namespace redgrid::test
