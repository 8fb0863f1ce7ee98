// Any bytes are some message to a local cache, and the kinds that we send are read back.

#include <string>

#include "collections/local_cache/message.hpp"
#include "fuzz/target.hpp"

namespace redgrid::fuzz {

namespace cache = detail::local_cache;
using cache::Message;

void check(std::string_view input) {
  const Message message = cache::read_message(input);
  require(message.type <= Message::Type::enable, "a message is of a known type");

  std::string bytes;
  if (message.type == Message::Type::clear) {
    bytes = cache::clear_message(message.sender);
  } else if (message.type == Message::Type::invalidate) {
    bytes = cache::invalidate_message(message.sender, message.hashes);
  } else if (message.type == Message::Type::update) {
    require(message.entries.size() == 2 * message.hashes.size(), "each hash has a key and a value");
    bytes = cache::update_message(message.sender, message.entries);
  } else {
    return;
  }
  const Message again = cache::read_message(bytes);
  require(again.type == message.type && again.whole == message.whole &&
              again.sender.cache == message.sender.cache &&
              again.sender.write == message.sender.write && again.hashes == message.hashes &&
              again.entries == message.entries,
          "a message is read back");
}

}  // namespace redgrid::fuzz
