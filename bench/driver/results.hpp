#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <utility>

namespace bench {

/// What one contender did on one row. The CPU times are for one operation.
struct Result {
  double ops_per_s = 0;
  double client_us = 0;
  double server_us = 0;
  double p50_us = 0;
  double p99_us = 0;
  /// The slowest client's operations as a part of an even share. It is not saved.
  std::optional<double> least_share{};
};

/// Results by row and contender.
using Results = std::map<std::pair<std::string, std::string>, Result>;

/// Reads what `write_results` wrote; nothing if there is no such file.
Results read_results(const std::filesystem::path& path);
void write_results(const std::filesystem::path& path, const Results& results);

}  // namespace bench
