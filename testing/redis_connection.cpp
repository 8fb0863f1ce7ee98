#include <span>

#include <fmt/format.h>
#include <hiredis/hiredis.h>
#include <poll.h>

#include <redgrid/testing/redis_connection.hpp>

#include "os/socket.hpp"

namespace redgrid::testing {
namespace {

using detail::Clock;
using detail::Socket;

Reply to_reply(const redisReply& reply) {
  switch (reply.type) {
    case REDIS_REPLY_NIL:
      return Reply(std::monostate{});
    case REDIS_REPLY_INTEGER:
      return Reply(std::int64_t{reply.integer});
    case REDIS_REPLY_ERROR:
      return Reply(Reply::Error{std::string(reply.str, reply.len)});
    case REDIS_REPLY_STATUS:
    case REDIS_REPLY_STRING:
      return Reply(std::string(reply.str, reply.len));
    case REDIS_REPLY_ARRAY: {
      std::vector<Reply> elements;
      for (const redisReply* element : std::span(reply.element, reply.elements)) {
        elements.push_back(to_reply(*element));
      }
      return Reply(std::move(elements));
    }
    default:
      throw ConnectionError("the reply is not RESP2");
  }
}

}  // namespace

// hiredis only parses here: its own sockets raise SIGPIPE and cannot be used after a timeout.
struct RedisConnection::State {
  State(Socket connected, std::string name) : socket(std::move(connected)), peer(std::move(name)) {
    if (!socket) fail("cannot connect");
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw ConnectionError(fmt::format("{}: {}", peer, cause));
  }

  [[nodiscard]] std::optional<Reply> parse() const {
    void* parsed = nullptr;
    if (redisReaderGetReply(reader.get(), &parsed) != REDIS_OK) fail(reader->errstr);
    if (parsed == nullptr) return std::nullopt;
    const std::unique_ptr<void, void (*)(void*)> owner(parsed, freeReplyObject);
    return to_reply(*static_cast<redisReply*>(parsed));
  }

  Socket socket;
  std::string peer;
  std::unique_ptr<redisReader, void (*)(redisReader*)> reader{redisReaderCreate(), redisReaderFree};
};

RedisConnection::RedisConnection(std::uint16_t port)
    : state_(std::make_unique<State>(Socket::connect(port), detail::loopback_address(port))) {}

RedisConnection::RedisConnection(const std::filesystem::path& socket)
    : state_(std::make_unique<State>(Socket::connect(socket), socket)) {}

RedisConnection::RedisConnection(RedisConnection&&) noexcept = default;
RedisConnection& RedisConnection::operator=(RedisConnection&&) noexcept = default;
RedisConnection::~RedisConnection() = default;

Reply RedisConnection::command(const std::vector<std::string>& arguments,
                               std::chrono::milliseconds timeout) {
  send(arguments);
  if (auto reply = receive(timeout)) return std::move(*reply);
  state_->socket.close();  // Or the late reply would be taken for the next command's.
  state_->fail(fmt::format("no reply to {} in {} ms", arguments.at(0), timeout.count()));
}

void RedisConnection::send(const std::vector<std::string>& arguments) {
  std::string request = fmt::format("*{}\r\n", arguments.size());
  for (const std::string& argument : arguments) {
    request += fmt::format("${}\r\n{}\r\n", argument.size(), argument);
  }
  if (!state_->socket.send_all(request)) state_->fail("the connection is closed");
}

std::optional<Reply> RedisConnection::receive(std::chrono::milliseconds timeout) {
  const auto deadline = Clock::now() + timeout;
  for (;;) {
    if (auto reply = state_->parse()) return reply;
    if (!state_->socket.wait(POLLIN, deadline)) return std::nullopt;
    const auto bytes = state_->socket.receive();
    if (!bytes) state_->fail("the connection is closed");
    redisReaderFeed(state_->reader.get(), bytes->data(), bytes->size());
  }
}

bool RedisConnection::closed() const { return state_->socket.wait(POLLRDHUP, Clock::now()); }

}  // namespace redgrid::testing
