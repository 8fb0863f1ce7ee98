#include "results.hpp"

#include <fstream>

#include <fmt/os.h>

namespace bench {

Results read_results(const std::filesystem::path& path) {
  std::ifstream file(path);
  std::string header;
  std::getline(file, header);
  Results results;
  Results::key_type key;
  for (Result result; file >> key.first >> key.second >> result.ops_per_s >> result.client_us >>
                      result.server_us >> result.p50_us >> result.p99_us;) {
    results[key] = result;
  }
  return results;
}

void write_results(const std::filesystem::path& path, const Results& results) {
  std::filesystem::create_directories(path.parent_path());
  auto file = fmt::output_file(path.string());
  file.print("row\tcontender\tops_per_s\tclient_us\tserver_us\tp50_us\tp99_us\n");
  for (const auto& [key, result] : results) {
    file.print("{}\t{}\t{:.0f}\t{:.3f}\t{:.3f}\t{:.3f}\t{:.3f}\n", key.first, key.second,
               result.ops_per_s, result.client_us, result.server_us, result.p50_us, result.p99_us);
  }
}

}  // namespace bench
