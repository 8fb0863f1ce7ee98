// Redisson's YAML, and Spring's YAML and properties. What follows a NUL is the file of a profile.

#include <algorithm>
#include <string>

#include "fuzz/settings.hpp"
#include "fuzz/target.hpp"

namespace redgrid::fuzz {

void check(std::string_view input) {
  const std::string text(input.substr(0, input.find('\0')));
  const std::string other(input.substr(std::min(text.size() + 1, input.size())));
  const auto check_file = [&](const std::string& file, std::string_view hidden) {
    check_settings(
        {{{"app", file}, {"app-dev.yml", other}}, {"HOST=cache", "PORT=6380"}},
        [] { return Config::from_file("app"); }, hidden);
  };
  check_file(text, {});

  // A placeholder could copy the password to where it is rightly shown.
  if (contains(input, secret) || contains(input, "${")) return;
  for (const char* key : {"password: ", "spring.data.redis.password="}) {
    check_file(std::string(key).append(secret).append("\n").append(text), secret);
  }
}

}  // namespace redgrid::fuzz
