#include "collections/blob.hpp"

#include <cstdint>

#include <boost/endian/conversion.hpp>

#include <redgrid/error.hpp>

namespace redgrid::detail::cache {

std::string take_blob(std::string_view& message) {
  constexpr std::size_t header = sizeof(std::uint64_t);
  if (message.size() >= header) {
    const std::uint64_t size =
        boost::endian::load_little_u64(reinterpret_cast<const unsigned char*>(message.data()));
    message.remove_prefix(header);
    if (size <= message.size()) {
      std::string bytes(message.substr(0, size));
      message.remove_prefix(size);
      return bytes;
    }
  }
  throw Error(Errc::decode_failed, "a message on its channel is no cache event");
}

}  // namespace redgrid::detail::cache
