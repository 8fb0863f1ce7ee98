#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <redgrid/config.hpp>

namespace redgrid::fuzz {

/// All that settings can be read from. The real disk and environment are out of an input's reach.
struct Surroundings {
  std::map<std::string, std::string> files;
  std::vector<std::string> environment;  ///< Each is `NAME=value`.
};

/// `read` gives a config or refuses with `invalid_config`. Neither shows `hidden`.
void check_settings(Surroundings surroundings, const std::function<Config()>& read,
                    std::string_view hidden);

}  // namespace redgrid::fuzz
