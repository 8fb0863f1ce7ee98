// A stream gives the same replies however it is cut, and any error reply makes a safe message.

#include <string>

#include "connection/reply_parser.hpp"
#include "executor/server_error.hpp"
#include "fuzz/target.hpp"

namespace redgrid::fuzz {
namespace {

// NOLINTNEXTLINE(misc-no-recursion): the parser limits the depth
std::string as_resp(const Reply& reply) {
  if (reply.is_nil()) return "$-1\r\n";
  if (reply.is_integer()) return ':' + std::to_string(reply.integer()) + "\r\n";
  if (reply.is_error()) return '-' + reply.error() + "\r\n";
  if (reply.is_text())
    return '$' + std::to_string(reply.text().size()) + "\r\n" + reply.text() + "\r\n";
  std::string bytes = '*' + std::to_string(reply.elements().size()) + "\r\n";
  for (const Reply& element : reply.elements()) bytes += as_resp(element);
  return bytes;
}

void check_error(const Reply& reply) {
  static_cast<void>(detail::judge(reply));
  const Error error = detail::interpret(reply.error());
  require(error.errc() != Errc::server_error || !contains(error.what(), "\n"),
          "a server's words are escaped");
}

// The replies up to the first that is refused, written anew.
std::string parse(std::string_view stream, std::size_t step) {
  detail::ReplyParser parser;
  std::string replies;
  attempt(Errc::protocol_error, [&] {
    for (std::size_t at = 0; at < stream.size(); at += step) {
      std::string_view part = stream.substr(at, step);
      while (const Reply* reply = parser.next(part)) {
        if (reply->is_error()) check_error(*reply);
        replies += as_resp(*reply);
      }
    }
    return true;
  });
  return replies;
}

}  // namespace

void check(std::string_view input) {
  const std::string replies = parse(input, input.size());
  require(parse(input, 1) == replies, "replies do not depend on how the bytes arrive");
  require(parse(replies, replies.size()) == replies, "replies are read back");
}

}  // namespace redgrid::fuzz
