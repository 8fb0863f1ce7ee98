#include <algorithm>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <map>
#include <regex>
#include <stdexcept>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "contender.hpp"
#include "machine.hpp"
#include "pages.hpp"
#include "report.hpp"
#include "results.hpp"
#include "rows.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

constexpr auto usage = R"(Usage: ./dev bench [OPTION...] [REGEX]
Measures the rows of bench/rows.txt that match, and writes build/bench.tsv, with a table of it in
build/bench.md and a chart in build/bench.svg. See also `bench sweep --help` and
`bench footprint --help`.
  --draw           only make the table and the chart, from build/bench.tsv as it is
  --only NAME,...  run only these of redgrid, redisson, hiredis and boost; the table takes the
                   others from the last run that measured them
  --smoke          only check that the rows run and give right results
)";

struct Options {
  std::string pattern;
  std::vector<std::string> only;
  bool smoke = false;
  bool draw = false;
  bool help = false;

  [[nodiscard]] bool runs(const std::string& contender) const {
    return only.empty() || std::ranges::contains(only, contender);
  }

  [[nodiscard]] Schedule schedule(const std::string& contender) const {
    if (smoke) return {.warm_up = 50ms, .window = 50ms, .windows = 1};
    return {.warm_up = contender == "redisson" ? 6s : 1s, .window = 1s, .windows = 3};
  }
};

Options parse_options(const std::vector<std::string>& words) {
  Options options;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "--help") {
      options.help = true;
    } else if (*word == "--draw") {
      options.draw = true;
    } else if (*word == "--smoke") {
      options.smoke = true;
    } else if (*word == "--only" && word + 1 != words.end()) {
      options.only = parse_contenders(*++word);
    } else if (!word->starts_with('-') && options.pattern.empty()) {
      options.pattern = *word;
    } else {
      throw std::runtime_error(fmt::format("cannot use the argument {}\n{}", *word, usage));
    }
  }
  return options;
}

std::vector<Row> matching_rows(const std::string& pattern) {
  auto rows = read_rows(BENCH_ROWS);
  const std::regex regex(pattern);
  std::erase_if(rows, [&](const Row& row) { return !std::regex_search(row.name, regex); });
  if (rows.empty()) throw std::runtime_error("no row matches " + pattern);
  return rows;
}

struct Outcome {
  Results results;
  int failures = 0;
};

/// Runs a row's contenders back to back, so that they meet the machine in the same state.
Outcome measure(const std::vector<Row>& rows, const Options& options) {
  const int client_core = pin_to_server_core();
  std::map<bool, Servers> layouts;
  std::map<std::string, Contender> contenders;
  Outcome outcome;
  for (const Row& row : rows) {
    Servers& servers = layouts.try_emplace(row.cluster, row.cluster).first->second;
    for (const auto& name : row.contenders()) {
      if (!options.runs(name)) continue;
      Contender& contender =
          contenders.try_emplace(name, fs::path(BENCH_CONTENDERS) / name, client_core)
              .first->second;
      if (!contender.installed()) {
        print_absence(row, name, "missing");
        continue;
      }
      try {
        const Result result = contender.measure(row, servers, options.schedule(name));
        print_result(row, name, result);
        outcome.results[{row.name, name}] = result;
      } catch (const std::exception& error) {
        print_absence(row, name, fmt::format("FAILED: {}", error.what()));
        ++outcome.failures;
      }
    }
  }
  return outcome;
}

void draw(const std::vector<Row>& rows) {
  const fs::path folder = BENCH_RESULTS;
  const Results results = read_results(folder / "bench.tsv");
  if (results.empty()) throw std::runtime_error("build/bench.tsv has no results to draw");
  write_table(folder / "bench.md", rows, results);
  write_chart(folder / "bench.svg", rows, results);
}

/// bench.tsv holds this run alone. bench-latest.tsv keeps the newest of every figure, for --only.
void report(const std::vector<Row>& rows, const Options& options, const Results& measured) {
  const fs::path folder = BENCH_RESULTS;
  Results latest = read_results(folder / "bench-latest.tsv");
  Results earlier = latest;
  std::erase_if(earlier, [&](const auto& entry) { return options.runs(entry.first.second); });
  print_ratios(rows, measured, earlier);

  for (const auto& [key, result] : measured) latest[key] = result;
  write_results(folder / "bench.tsv", measured);
  write_results(folder / "bench-latest.tsv", latest);
  if (!measured.empty()) draw(rows);
}

int run(const Options& options) {
  if (options.help) {
    fmt::print(usage);
    return EXIT_SUCCESS;
  }
  const auto rows = matching_rows(options.pattern);
  if (options.draw) {
    draw(rows);
    return EXIT_SUCCESS;
  }
  const auto [results, failures] = measure(rows, options);
  if (!options.smoke) report(rows, options, results);
  fmt::print("Runs with right results: {}. Failed: {}.\n", results.size(), failures);
  return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  return bench::run(bench::parse_options({argv + 1, argv + argc}));
} catch (const std::exception& error) {
  fmt::print(stderr, "bench: {}\n", error.what());
  return EXIT_FAILURE;
}
