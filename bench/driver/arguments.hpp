#pragma once

#include <cstdlib>
#include <exception>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include <fmt/format.h>

namespace bench {

/// A command line of flags and at most one pattern.
struct Arguments {
  std::set<std::string> flags;
  std::string pattern;

  [[nodiscard]] bool has(const std::string& flag) const { return flags.contains(flag); }
};

/// Runs `program` on a command line that may have the `known` flags, and returns its exit status.
inline int run_program(const std::vector<std::string>& words, const char* usage,
                       const std::set<std::string>& known, int (*program)(const Arguments&)) try {
  Arguments arguments;
  for (const std::string& word : words) {
    if (word == "--help") {
      fmt::print("{}", usage);
      return EXIT_SUCCESS;
    }
    if (known.contains(word)) {
      arguments.flags.insert(word);
    } else if (!word.starts_with('-') && arguments.pattern.empty()) {
      arguments.pattern = word;
    } else {
      throw std::runtime_error(fmt::format("cannot use the argument {}\n{}", word, usage));
    }
  }
  return program(arguments);
} catch (const std::exception& error) {
  fmt::print(stderr, "bench: {}\n", error.what());
  return EXIT_FAILURE;
}

}  // namespace bench
