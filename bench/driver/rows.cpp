#include "rows.hpp"

#include <fstream>
#include <set>
#include <sstream>
#include <stdexcept>

namespace bench {

std::vector<std::string> Row::contenders() const {
  auto all = peers;
  all.insert(all.begin(), "redgrid");
  return all;
}

std::vector<Row> read_rows(const std::filesystem::path& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::vector<Row> rows;
  for (std::string line; std::getline(file, line);) {
    if (line.empty() || line.starts_with('#')) continue;
    std::istringstream fields(line);
    Row& row = rows.emplace_back();
    std::string server;
    std::string peers;
    std::string note;
    fields >> row.name >> row.workload >> row.clients >> row.callers >> server >> row.target >>
        peers >> note;
    row.cluster = server == "cluster";
    row.peers = parse_contenders(peers);
    row.pays_for_receipt = note == "receipt";
    if (row.peers.empty() || row.clients < 1 || row.callers < 1 ||
        (!row.cluster && server != "single") || (!note.empty() && !row.pays_for_receipt)) {
      throw std::runtime_error(path.string() + " has a malformed row: " + line);
    }
  }
  return rows;
}

std::vector<std::string> parse_contenders(const std::string& list) {
  const std::set<std::string> known{"redgrid", "redisson", "hiredis", "boost"};
  std::vector<std::string> names;
  std::istringstream items(list);
  for (std::string name; std::getline(items, name, ',');) {
    if (!known.contains(name)) throw std::runtime_error("no contender is called " + name);
    names.push_back(name);
  }
  return names;
}

}  // namespace bench
