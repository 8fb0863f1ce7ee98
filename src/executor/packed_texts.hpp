#pragma once

#include <string_view>

#include <redgrid/reply.hpp>

namespace redgrid::detail {

/// Reads a list of strings that a script has made with `cmsgpack.pack`. A command that is split by
/// element may answer so. Anything else gives an error reply.
Reply unpack_texts(std::string_view packed);

}  // namespace redgrid::detail
