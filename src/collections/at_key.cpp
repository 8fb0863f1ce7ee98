#include <redgrid/collections/at_key.hpp>

#include "connection/resp.hpp"
#include "core/text.hpp"
#include "executor/call.hpp"

namespace redgrid::detail {

void fail_at_key(const Error& error, std::string_view key) {
  if (error.errc() != Errc::decode_failed) throw Error(error);
  throw Error(error.errc(), "at key " + in_quotes(key) + ": " + error.what());
}

void fail_at_key(const Error& error, SentKey key) {
  std::string_view words = static_cast<const Call&>(*key.call).words(Call::Part::own).bytes;
  for (std::size_t i = 0; i < key.argument; ++i) resp::take_bulk(words);
  fail_at_key(error, resp::take_bulk(words));
}

}  // namespace redgrid::detail
