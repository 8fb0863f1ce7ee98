#include "chaos/client/gauges.hpp"

#include <filesystem>
#include <iterator>

#include <malloc.h>

namespace redgrid::chaos {
namespace {

std::int64_t entries_of(const char* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

}  // namespace

void record_gauges(const Site& site) {
  const auto record = [&](const char* resource, std::int64_t used, std::int64_t play) {
    site.history.record(
        {.kind = Kind::gauge, .object = resource, .id = site.name, .value = used, .limit = play});
  };
  const auto heap = ::mallinfo2();
  record("heap KB", static_cast<std::int64_t>((heap.uordblks + heap.hblkhd) / 1024), 1024);
  // Connections and pool threads are made on first use, so there is some play.
  record("descriptors", entries_of("/proc/self/fd"), 12);
  record("threads", entries_of("/proc/self/task"), 6);
}

}  // namespace redgrid::chaos
