#include "config/config_test.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

#include <unistd.h>

#include <redgrid/error.hpp>

namespace redgrid::test {
namespace {

void restore(const std::string& variable) {
  const auto equals = variable.find('=');
  ::setenv(variable.substr(0, equals).c_str(), variable.substr(equals + 1).c_str(), 1);
}

}  // namespace

ConfigTest::ConfigTest() {
  for (char** entry = environ; *entry != nullptr; ++entry) saved_environment_.emplace_back(*entry);
  ::clearenv();
  for (const std::string& variable : saved_environment_) {
    const auto starts = [&](const char* prefix) { return variable.starts_with(prefix); };
    const bool for_servers =
        starts("PATH=") || starts("LD_") || starts("TMPDIR=") || starts("REDGRID_TEST_");
    if (for_servers) restore(variable);
  }
}

ConfigTest::~ConfigTest() {
  ::clearenv();
  for (const std::string& variable : saved_environment_) restore(variable);
}

std::string ConfigTest::write(const std::string& name, std::string_view text) const {
  std::string path = folder_.path() / name;
  std::ofstream(path, std::ios::binary) << text;
  return path;
}

Config ConfigTest::read(std::string_view text, const std::vector<std::string>& profiles) const {
  return Config::from_file(write("settings", text), profiles);
}

void ConfigTest::set_env(const char* name, const std::string& value) {
  ::setenv(name, value.c_str(), 1);
}

void ConfigTest::expect_refused(const std::function<void()>& action, Words words) {
  try {
    action();
    ADD_FAILURE() << "accepted, though an error was to say " << *words.begin();
  } catch (const Error& error) {
    const std::string_view message = error.what();
    EXPECT_EQ(error.errc(), Errc::invalid_config) << message;
    EXPECT_EQ(message.find("opensesame"), std::string_view::npos) << message;
    for (const std::string_view word : words) {
      EXPECT_NE(message.find(word), std::string_view::npos) << word << " is not in: " << message;
    }
  }
}

void ConfigTest::expect_refused(const std::string& text, Words words) const {
  SCOPED_TRACE(text.substr(0, 300));
  expect_refused([&] { static_cast<void>(read(text)); }, words);
}

std::string ConfigTest::printed(const Config& config) {
  std::ostringstream out;
  out << config;
  return out.str();
}

}  // namespace redgrid::test
