#include <array>

#include <fmt/format.h>

#include <redgrid/error.hpp>
#include <redgrid/reply.hpp>

namespace redgrid {

void Reply::mismatch(const char* expected) const {
  constexpr std::array kinds{"nil", "an integer", "text", "a list", "an error"};
  throw Error(Errc::protocol_error,
              fmt::format("the reply is {}, not {}", kinds.at(value_.index()), expected));
}

}  // namespace redgrid
