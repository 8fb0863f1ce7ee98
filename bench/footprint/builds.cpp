// Compile times. These run on both cores, and with no compiler cache.

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <redgrid/testing/process.hpp>

#include "footprint/figure.hpp"

namespace bench::footprint {
namespace {

namespace fs = std::filesystem;

double seconds_of(std::vector<std::string> command) {
  const fs::path log = BENCH_RESULTS "/footprint.log";
  const auto began = Clock::now();
  const redgrid::testing::Process process(std::move(command), {.log = log});
  require(process.wait(std::chrono::hours(1)) == 0, "see build/footprint.log");
  return Seconds(Clock::now() - began).count();
}

double compile(const char* file, const fs::path& headers) {
  return seconds_of({BENCH_COMPILER, "-std=c++20", "-O2", "-I", headers, "-o", "/dev/null", "-c",
                     fs::path(BENCH_PROJECT) / "bench/footprint/subjects" / file});
}

}  // namespace

Figures compile_user_file(const Setting& /*setting*/) {
  require(fs::exists(BENCH_BOOST_REDIS), "Boost.Redis is missing");
  const double peer = compile("boost_redis.cpp", BENCH_BOOST_REDIS);
  const double ours = compile("six_objects.cpp", BENCH_PROJECT "/include");
  return {{"Compiling a one-file Boost.Redis program", peer, "s"},
          {"Compiling a file that uses six objects", ours, "s", peer / 4}};
}

Figures build_library(const Setting& /*setting*/) {
  const fs::path folder = BENCH_RESULTS "/footprint";
  fs::remove_all(folder);
  const char* const compiler = "-DCMAKE_CXX_COMPILER=" BENCH_COMPILER;
  const double configuring = seconds_of({"cmake", "-S", BENCH_PROJECT, "-B", folder, "--preset",
                                         "release", compiler, "-DCMAKE_CXX_COMPILER_LAUNCHER="});
  const double building = seconds_of({"cmake", "--build", folder, "-j2", "--target", "redgrid"});
  fs::remove_all(folder);
  return {{"Building the library on two cores", configuring + building, "s", 180}};
}

}  // namespace bench::footprint
