// Each line of the input is a variable, beside one that holds a password.

#include <string>
#include <utility>

#include "config/syntax/words.hpp"
#include "fuzz/settings.hpp"
#include "fuzz/target.hpp"

namespace redgrid::fuzz {

void check(std::string_view input) {
  Surroundings surroundings{{{"app", "spring.data.redis.host=cache"}},
                            {std::string("REDGRID_PASSWORD=").append(secret)}};
  for (const std::string_view line : detail::split(input, '\n'))
    surroundings.environment.emplace_back(line);
  check_settings(std::move(surroundings), Config::from_env, contains(input, secret) ? "" : secret);
}

}  // namespace redgrid::fuzz
