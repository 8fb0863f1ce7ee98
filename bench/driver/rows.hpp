#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace bench {

/// A line of rows.txt, which explains the fields.
struct Row {
  std::string name;
  std::string workload;
  int clients = 0;
  int callers = 0;
  bool cluster = false;
  double target = 0;
  std::vector<std::string> peers;
  bool pays_for_receipt = false;

  /// redgrid, then the peers.
  [[nodiscard]] std::vector<std::string> contenders() const;
};

std::vector<Row> read_rows(const std::filesystem::path& path);

/// The items of a comma-separated list of contenders. Throws on a name that is no contender's.
std::vector<std::string> parse_contenders(const std::string& list);

}  // namespace bench
