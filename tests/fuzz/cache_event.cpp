// The parts of a cache's event are taken or refused, and each is the bytes behind its length.

#include <cstdint>
#include <string>

#include "collections/blob.hpp"
#include "fuzz/target.hpp"

namespace redgrid::fuzz {

void check(std::string_view input) {
  std::string_view rest = input;
  std::string again;
  while (const auto part =
             attempt(Errc::decode_failed, [&] { return detail::cache::take_blob(rest); })) {
    for (unsigned shift = 0; shift < 64; shift += 8) {
      again += static_cast<char>(std::uint64_t{part->size()} >> shift);
    }
    again += *part;
    require(input.substr(0, input.size() - rest.size()) == again, "a part is what was taken");
  }
}

}  // namespace redgrid::fuzz
