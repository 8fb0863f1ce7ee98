#include "host_name.hpp"

#include <map>
#include <mutex>
#include <utility>

#include <dlfcn.h>
#include <netdb.h>

namespace redgrid::test {
namespace {

struct Record {
  std::string port;
  bool fails = false;
  std::size_t lookups = 0;
};

std::mutex mutex;
std::map<std::string, Record> records;

}  // namespace

HostName::HostName(std::string name) : name_(std::move(name)) {
  const std::scoped_lock lock(mutex);
  records[name_] = {};
}

HostName::~HostName() {
  const std::scoped_lock lock(mutex);
  records.erase(name_);
}

void HostName::point_at(std::uint16_t port) const {
  const std::scoped_lock lock(mutex);
  records.at(name_).port = std::to_string(port);
  records.at(name_).fails = false;
}

void HostName::fail() const {
  const std::scoped_lock lock(mutex);
  records.at(name_).fails = true;
}

std::size_t HostName::lookups() const {
  const std::scoped_lock lock(mutex);
  return records.at(name_).lookups;
}

}  // namespace redgrid::test

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int getaddrinfo(const char* name, const char* port, const addrinfo* hints,
                           addrinfo** found) {
  const std::scoped_lock lock(redgrid::test::mutex);
  const auto entry = redgrid::test::records.find(name);
  if (entry == redgrid::test::records.end()) return EAI_NONAME;
  auto& record = entry->second;
  ++record.lookups;
  if (record.fails) return EAI_AGAIN;

  addrinfo numeric = *hints;
  numeric.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV;
  const auto real = reinterpret_cast<decltype(&getaddrinfo)>(dlsym(RTLD_NEXT, "getaddrinfo"));
  return real("127.0.0.1", record.port.empty() ? port : record.port.c_str(), &numeric, found);
}
