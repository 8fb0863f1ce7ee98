#include "support/object_test.hpp"

#include <array>
#include <iostream>
#include <random>
#include <set>

#include "support/deployment.hpp"

namespace redgrid::test {
namespace {

Config own_config(const CapturedLog& log) {
  Config config = Deployment::shared().config;
  std::random_device random;
  config.key_prefix = "test" + std::to_string(random()) + std::to_string(random()) + ':';
  config.log_sink = log.sink();
  return config;
}

// A script, because its key takes the scan to a chosen master.
const Script scan_here("return redis.call('scan', ARGV[1], 'match', ARGV[2], 'count', 1000)");

// One of these lies in each third of the slots.
constexpr std::array keys_on_each_master{"b", "c", "a"};

}  // namespace

LogSink CapturedLog::sink() const {
  return [lines = lines_](LogLevel, std::string_view message) {
    const std::scoped_lock lock(lines->mutex);
    lines->text.append(message).append("\n");
  };
}

std::string CapturedLog::text() const {
  const std::scoped_lock lock(lines_->mutex);
  return lines_->text;
}

bool CapturedLog::gets(std::string_view part) const {
  return eventually([&] { return text().contains(part); });
}

ObjectTest::ObjectTest() : config(own_config(log)), client(config) {}

ObjectTest::~ObjectTest() {
  client.shutdown();
  if (HasFailure()) std::cout << log.text();
  client = Client(Deployment::shared().config);
  for (const std::string& stored : stored_keys()) client.command("UNLINK", stored);
}

std::string ObjectTest::key(std::string_view name) const {
  return config.key_prefix + std::string(name);
}

std::vector<std::string> ObjectTest::stored_keys() const {
  std::set<std::string> keys;
  for (const char* route : keys_on_each_master) {
    std::string cursor = "0";
    do {
      const Reply page = client.eval(scan_here, {route}, {cursor, '*' + config.key_prefix + '*'});
      for (const Reply& found : page[1].elements()) keys.insert(found.text());
      cursor = page[0].text();
    } while (cursor != "0");
  }
  return {keys.begin(), keys.end()};
}

}  // namespace redgrid::test
