#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include <redgrid/error.hpp>
#include <redgrid/reply.hpp>

struct redisReader;

namespace redgrid::detail {

/// The reply that hiredis's callbacks are building.
struct PartialReply {
  Reply root;
  /// The memory that its strings and lists take, or have announced.
  std::uint64_t size = 0;
  /// Why a callback gave up. hiredis takes every such case for a lack of memory.
  std::optional<Error> refusal;
};

/// Turns a stream of RESP2 bytes into replies, with hiredis's reader.
class ReplyParser {
 public:
  ReplyParser();
  ReplyParser(const ReplyParser&) = delete;
  ReplyParser& operator=(const ReplyParser&) = delete;
  ~ReplyParser() = default;

  /// Takes bytes from the front of `input` until a reply is whole. Null when more are needed.
  /// The reply is valid until the next call. Throws `Errc::protocol_error`.
  Reply* next(std::string_view& input);

  /// Forgets what was read, for a new connection.
  void reset();

 private:
  struct Free {
    void operator()(redisReader* reader) const noexcept;
  };

  std::unique_ptr<redisReader, Free> reader_;
  PartialReply partial_;
};

}  // namespace redgrid::detail
