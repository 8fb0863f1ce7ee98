// Runs a target without libFuzzer: on each file of a folder, and on damaged copies of them.
//   NAME_fuzz FOLDER [COPIES]

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <string>
#include <vector>

#include <unistd.h>

#include "fuzz/target.hpp"

namespace {

std::string input;

// Runs when a property has failed.
void show_input(int /*signal*/) {
  [[maybe_unused]] const auto written = ::write(STDOUT_FILENO, input.data(), input.size());
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) return EXIT_FAILURE;
  std::signal(SIGABRT, show_input);

  std::vector<std::string> seeds;
  for (const auto& entry : std::filesystem::directory_iterator(argv[1])) {
    std::ifstream file(entry.path(), std::ios::binary);
    seeds.emplace_back(std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>());
  }
  if (seeds.empty()) return EXIT_FAILURE;
  std::ranges::sort(seeds);
  for (const std::string& seed : seeds) {
    input = seed;
    redgrid::fuzz::check(input);
  }

  std::mt19937 random(1);  // every run is the same
  const auto below = [&](std::size_t limit) { return random() % limit; };
  for (int copies = argc > 2 ? std::stoi(argv[2]) : 500; copies > 0; --copies) {
    input = seeds[below(seeds.size())];
    for (auto edits = 1 + below(4); edits > 0; --edits) {
      const std::string& other = seeds[below(seeds.size())];
      std::string patch = other.substr(below(other.size() + 1));
      patch.resize(std::min(patch.size(), below(2) == 0 ? below(3) : below(40)));
      if (below(4) == 0) patch.assign(1, static_cast<char>(random()));
      const auto place = below(input.size() + 1);
      input.replace(place, below(3), patch);
    }
    redgrid::fuzz::check(input);
  }
}
