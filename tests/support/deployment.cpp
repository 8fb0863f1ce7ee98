#include "support/deployment.hpp"

#include <cstdlib>
#include <stdexcept>
#include <string>

#include <redgrid/testing/redis_server.hpp>

namespace redgrid::test {
namespace {

Config single() {
  if (const char* url = std::getenv("REDGRID_TEST_URL")) return Config::from_url(url);
  static const testing::RedisServer server;
  return Config::from_url(server.url());
}

Deployment start() {
  const char* named = std::getenv("REDGRID_TEST_DEPLOYMENT");
  const std::string_view kind = named != nullptr ? named : "single";
  if (kind == "single") return {kind, single()};
  throw std::invalid_argument("unknown REDGRID_TEST_DEPLOYMENT: " + std::string(kind));
}

}  // namespace

const Deployment& Deployment::shared() {
  static const Deployment deployment = start();
  return deployment;
}

}  // namespace redgrid::test
