#include "codec/base64.hpp"

#include <openssl/evp.h>

#include <redgrid/codec/errors.hpp>

namespace redgrid::detail {
namespace {

// OpenSSL counts in `int`. This is twice what Redis accepts in a value.
constexpr std::size_t max_size = std::size_t{1} << 30;

}  // namespace

void append_base64(std::span<const std::byte> bytes, std::string& out) {
  if (bytes.size() > max_size) fail_encode("the binary data is larger than 1 GiB");
  const std::size_t start = out.size();
  out.resize(start + (bytes.size() + 2) / 3 * 4);
  // The NUL that OpenSSL adds lands on the string's own.
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(out.data() + start),
                  reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
}

Bytes parse_base64(std::string_view text) {
  if (text.empty()) return {};
  if (text.size() > max_size) fail_decode("the Base64 text is larger than 1 GiB");
  // OpenSSL skips blanks at the ends and reads `=` as zero wherever it stands.
  const std::size_t padding = text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0;
  Bytes bytes(text.size() / 4 * 3);
  if (text.size() % 4 != 0 || text.find('=') < text.size() - padding ||
      EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                      reinterpret_cast<const unsigned char*>(text.data()),
                      static_cast<int>(text.size())) != static_cast<int>(bytes.size())) {
    fail_decode("expected Base64 text");
  }
  bytes.resize(bytes.size() - padding);
  return bytes;
}

}  // namespace redgrid::detail
