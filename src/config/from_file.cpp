#include <redgrid/config.hpp>

#include "config/file.hpp"
#include "config/redisson/reader.hpp"
#include "config/spring/files.hpp"
#include "config/spring/reader.hpp"

namespace redgrid {

Config Config::from_file(const std::string& path, const std::vector<std::string>& profiles) {
  const std::string text = detail::read_text(path);
  if (!detail::is_redisson(text)) {
    return detail::read_spring(detail::load_spring_files(path, text, profiles));
  }
  const auto origin = detail::Origin::of_file(path);
  if (!profiles.empty()) origin->fail(0, "Redisson's YAML has no profiles; pass none");
  return detail::read_redisson(text, origin);
}

}  // namespace redgrid
