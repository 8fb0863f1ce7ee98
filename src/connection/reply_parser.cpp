#include "connection/reply_parser.hpp"

#include <algorithm>
#include <charconv>
#include <new>
#include <string>
#include <utility>
#include <vector>

#include <hiredis/hiredis.h>

#include <redgrid/error.hpp>

#include "core/text.hpp"

namespace redgrid::detail {
namespace {

// hiredis moves its unread bytes after each kilobyte that it parses, so large feeds are slow.
constexpr std::size_t feed_size = 16 * 1024;
constexpr int max_depth = 64;
constexpr std::uint64_t max_size = std::uint64_t{4} << 30U;
// hiredis searches an unfinished line from its start after each feed.
constexpr std::size_t max_line = std::size_t{1} << 20U;
// An array's announced length is trusted only this far before its elements arrive.
constexpr std::size_t max_reserve = 64 * 1024;

[[noreturn]] void refuse_reply(const char* cause) { throw Error(Errc::protocol_error, cause); }

void require_room(const PartialReply& partial, std::uint64_t bytes) {
  if (bytes > max_size - partial.size) {
    refuse_reply("a reply is larger than the limit of 4 GiB; ask for less at a time");
  }
}

// What hiredis leaves unread is a part of a line, or a string's length and a part of the string.
void check_unread(const PartialReply& partial, std::string_view unread) {
  if (unread.substr(0, max_line).contains("\r\n")) {
    std::uint64_t announced = 0;
    std::from_chars(unread.data(), unread.data() + unread.size(), announced);
    require_room(partial, announced);
  } else if (unread.size() > max_line) {
    refuse_reply("a status or error reply is longer than the limit of 1 MiB");
  }
}

// Builds a reply that owns `bytes` in its place in the tree. Null tells hiredis to give up.
void* place(const redisReadTask* task, std::uint64_t bytes, auto make) noexcept {
  auto& partial = *static_cast<PartialReply*>(task->privdata);
  try {
    require_room(partial, bytes);
    partial.size += bytes;
    if (task->parent == nullptr) return &(partial.root = make());
    return &static_cast<Reply*>(task->parent->obj)->elements().emplace_back(make());
  } catch (const Error& error) {
    partial.refusal = error;
    return nullptr;
  } catch (const std::exception&) {
    return nullptr;
  }
}

redisReplyObjectFunctions make_builders() {
  // Assigned by name, because the struct and its types differ between hiredis 0.14 and 1.x.
  redisReplyObjectFunctions builders{};
  builders.createString = [](const redisReadTask* task, char* bytes, std::size_t size) {
    return place(task, size, [&] {
      return task->type == REDIS_REPLY_ERROR ? Reply(Reply::Failure{{bytes, size}})
                                             : Reply(std::string(bytes, size));
    });
  };
  builders.createArray = [](const redisReadTask* task, auto announced) {
    const auto size = static_cast<std::size_t>(announced);
    return place(task, std::min<std::uint64_t>(size, max_size) * sizeof(Reply), [&] {
      int depth = 0;
      for (const auto* outer = task; outer != nullptr; outer = outer->parent) ++depth;
      if (depth > max_depth) refuse_reply("a reply is nested deeper than the limit of 64 levels");
      std::vector<Reply> elements;
      elements.reserve(std::min(size, max_reserve));
      return Reply(std::move(elements));
    });
  };
  builders.createInteger = [](const redisReadTask* task, long long number) {
    return place(task, 0, [&] { return Reply(std::int64_t{number}); });
  };
  builders.createNil = [](const redisReadTask* task) {
    return place(task, 0, [] { return Reply(); });
  };
  return builders;
}

}  // namespace

void ReplyParser::Free::operator()(redisReader* reader) const noexcept { redisReaderFree(reader); }

ReplyParser::ReplyParser() { reset(); }

void ReplyParser::reset() {
  static redisReplyObjectFunctions builders = make_builders();
  reader_.reset(redisReaderCreateWithFunctions(&builders));
  if (!reader_) throw std::bad_alloc();
  partial_.size = 0;
  partial_.refusal.reset();
  reader_->privdata = &partial_;
  reader_->maxbuf = std::size_t{4} << 20U;
}

Reply* ReplyParser::next(std::string_view& input) {
  for (;;) {
    void* whole = nullptr;
    if (redisReaderGetReply(reader_.get(), &whole) != REDIS_OK) {
      if (partial_.refusal) throw Error(*partial_.refusal);
      throw Error(Errc::protocol_error, "unreadable reply: " + in_quotes(&reader_->errstr[0]));
    }
    if (whole == &partial_.root) {
      partial_.size = 0;
      return &partial_.root;
    }
    if (whole != nullptr) throw Error(Errc::protocol_error, "the reply is not RESP2");
    check_unread(partial_, {reader_->buf + reader_->pos, reader_->len - reader_->pos});
    if (input.empty()) return nullptr;

    const std::string_view part = input.substr(0, feed_size);
    input.remove_prefix(part.size());
    redisReaderFeed(reader_.get(), part.data(), part.size());  // a failure shows in the next read
  }
}

}  // namespace redgrid::detail
