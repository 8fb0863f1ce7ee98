// A URL is read or refused, a refusal never repeats it, and any password survives encoding.

#include <sstream>
#include <string>

#include <fmt/format.h>

#include <redgrid/config.hpp>

#include "fuzz/target.hpp"

namespace redgrid::fuzz {

void check(std::string_view input) {
  const auto config =
      attempt(Errc::invalid_config, [&] { return Config::from_url(input); }, secret);
  if (config) require(!config->addresses.empty() && config->database >= 0, "a URL names a server");

  std::string url = fmt::format("redis://:{}", secret);
  for (const char byte : input) url += fmt::format("%{:02x}", static_cast<unsigned char>(byte));
  const Config with_password = Config::from_url(url + "@host");
  require(with_password.password.reveal() == std::string(secret).append(input),
          "a password is read as it was written");
  std::ostringstream printed;
  printed << with_password;
  require(!contains(printed.str(), secret), "a password is not printed");
}

}  // namespace redgrid::fuzz
