#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include <gtest/gtest.h>

#include <redgrid/config.hpp>

#include "os/temp_directory.hpp"

namespace redgrid::test {

using namespace std::chrono_literals;
using Addresses = std::vector<Address>;
using Words = std::initializer_list<std::string_view>;

/// Gives a test a folder of its own and an empty environment.
class ConfigTest : public ::testing::Test {
 protected:
  ConfigTest();
  ~ConfigTest() override;

  /// Writes a file, and returns its path.
  std::string write(const std::string& name, std::string_view text) const;
  /// Reads `text` from a file called `settings`, so that only its content shows what it is.
  [[nodiscard]] Config read(std::string_view text,
                            const std::vector<std::string>& profiles = {}) const;
  static void set_env(const char* name, const std::string& value);

  /// Expects `invalid_config`, with each of `words` in the message, and never "opensesame".
  static void expect_refused(const std::function<void()>& action, Words words);
  void expect_refused(const std::string& text, Words words) const;

  static std::string printed(const Config& config);

 private:
  testing::detail::TempDirectory folder_;
  std::vector<std::string> saved_environment_;
};

}  // namespace redgrid::test
