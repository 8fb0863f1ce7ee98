#include <chrono>
#include <cstdio>
#include <exception>
#include <future>
#include <map>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "chaos/program/report.hpp"
#include "chaos/run/run.hpp"

namespace redgrid::chaos {
namespace {

constexpr const char* usage = R"(Usage: ./dev chaos [OPTION...]
  --seed N        for the faults and the clients' choices; random by default
  --minutes M     how long to run; 5 by default
  --on KIND       only single, sentinel or cluster
  --workload NAME only one workload
)";

/// On each deployment, which makes 540 in half an hour. An idle machine manages far more.
constexpr int fewest_faults_a_minute = 6;

struct Options {
  std::uint32_t seed = std::random_device()() % 1'000'000;
  int minutes = 5;
  std::vector<std::string> deployments{"single", "sentinel", "cluster"};
  std::string workload = "all";
};

Options parse(const std::vector<std::string>& words) {
  Options options;
  for (std::size_t i = 0; i < words.size(); i += 2) {
    const std::string value = i + 1 < words.size() ? words[i + 1] : "";
    const bool number = !value.empty() && value.size() < 10 &&
                        value.find_first_not_of("0123456789") == std::string::npos;
    if (words[i] == "--seed" && number) {
      options.seed = static_cast<std::uint32_t>(std::stoi(value));
    } else if (words[i] == "--minutes" && number && std::stoi(value) > 0) {
      options.minutes = std::stoi(value);
    } else if (words[i] == "--on" &&
               (value == "single" || value == "sentinel" || value == "cluster")) {
      options.deployments = {value};
    } else if (words[i] == "--workload" && !value.empty()) {
      options.workload = value;
    } else {
      throw std::invalid_argument(fmt::format("Cannot use '{} {}'.\n{}", words[i], value, usage));
    }
  }
  return options;
}

bool run_all(const Options& options) {
  const auto folder = std::filesystem::path(CHAOS_RUNS) / std::to_string(options.seed);
  fmt::print("Seed {}, {} min. Histories and logs go to {}\n", options.seed, options.minutes,
             folder.native());
  std::fflush(stdout);

  const Extent extent{std::chrono::minutes(options.minutes),
                      fewest_faults_a_minute * options.minutes};
  std::map<std::string, std::future<History>> runs;
  for (const std::string& kind : options.deployments) {
    const Script script{kind, folder / kind, options.seed, options.workload};
    runs[kind] = std::async(std::launch::async, run, script, extent);
  }
  std::map<std::string, History> histories;
  for (auto& [kind, running] : runs) histories.emplace(kind, running.get());
  return report(histories);
}

}  // namespace
}  // namespace redgrid::chaos

int main(int argc, char** argv) try {
  return redgrid::chaos::run_all(redgrid::chaos::parse({argv + 1, argv + argc})) ? 0 : 1;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
