#include <array>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <future>
#include <regex>

#include <fmt/format.h>

#include "driver/arguments.hpp"
#include "driver/machine.hpp"
#include "footprint/figure.hpp"

namespace bench::footprint {
namespace {

constexpr auto usage = R"(Usage: ./dev bench footprint [OPTION...] [REGEX]
Compares memory, threads, idle cost and delays with their limits. REGEX chooses among start,
resources, locks, handles, failover.sentinel, failover.cluster, event, expiry and delayed.
  --compile  measure compile.file and compile.library instead, which take minutes
  --smoke    only check, on small sizes, that the measurements run
)";

struct Measurement {
  const char* name;
  Figures (*take)(const Setting&);
  bool compiles = false;
};

constexpr std::array measurements{
    Measurement{"start", start},
    Measurement{"resources", resources},
    Measurement{"locks", held_locks},
    Measurement{"handles", handles},
    Measurement{"failover.sentinel", sentinel_failover},
    Measurement{"failover.cluster", cluster_failover},
    Measurement{"event", expired_event},
    Measurement{"expiry", mass_expiry},
    Measurement{"delayed", delayed_arrival},
    Measurement{"compile.file", compile_user_file, true},
    Measurement{"compile.library", build_library, true},
};

// On a thread of its own, so that its pinning ends with it.
Figures take(const Measurement& measurement, bool smoke) {
  const auto pinned = [&] {
    return measurement.take({smoke, measurement.compiles ? 0 : pin_to_server_core()});
  };
  return std::async(std::launch::async, pinned).get();
}

int run(const Arguments& arguments) {
  const std::regex pattern(arguments.pattern);
  const bool smoke = arguments.has("--smoke");
  int taken = 0;
  int missed = 0;
  int failures = 0;
  for (const Measurement& measurement : measurements) {
    if (measurement.compiles != arguments.has("--compile")) continue;
    if (!std::regex_search(measurement.name, pattern)) continue;
    try {
      for (const auto& [what, value, unit, limit] : take(measurement, smoke)) {
        const bool judged = limit && !smoke;
        const bool over = judged && value > *limit;
        fmt::print("{:<48}{:>8.3g} {:<12}{}\n", what, value, unit,
                   judged ? fmt::format("limit {:<6.3g}{}", *limit, over ? "MISSED" : "ok") : "");
        missed += over ? 1 : 0;
        ++taken;
      }
    } catch (const std::exception& error) {
      fmt::print("{} FAILED: {}\n", measurement.name, error.what());
      ++failures;
    }
    std::fflush(stdout);
  }
  require(taken + failures > 0, "no measurement matches");
  fmt::print("Figures: {}. Over their limits: {}. Failed: {}.\n", taken, missed, failures);
  return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace bench::footprint

int main(int argc, char** argv) {
  return bench::run_program({argv + 1, argv + argc}, bench::footprint::usage,
                            {"--compile", "--smoke"}, bench::footprint::run);
}
