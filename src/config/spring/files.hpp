#pragma once

#include <string>
#include <vector>

#include "config/spring/properties.hpp"

namespace redgrid::detail {

/// The properties of a Spring file whose content is `text`: its active documents, what they import,
/// and the files of the active profiles beside it. Throws `Errc::invalid_config`.
Properties load_spring_files(const std::string& path, const std::string& text,
                             const std::vector<std::string>& profiles);

}  // namespace redgrid::detail
