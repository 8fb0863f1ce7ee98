#include "connection/reply_parser.hpp"

#include <algorithm>
#include <new>
#include <string>
#include <utility>

#include <hiredis/hiredis.h>

#include <redgrid/error.hpp>

#include "core/text.hpp"

namespace redgrid::detail {
namespace {

// hiredis moves its unread bytes after each kilobyte that it parses, so large feeds are slow.
constexpr std::size_t feed_size = 16 * 1024;
constexpr int max_depth = 64;
// An array's announced length is trusted only this far before its elements arrive.
constexpr std::size_t max_reserve = 64 * 1024;

// Builds a reply in its place in the tree. Null tells hiredis to give up.
void* place(const redisReadTask* task, auto make) noexcept {
  try {
    if (task->parent == nullptr) return &(*static_cast<Reply*>(task->privdata) = make());
    return &static_cast<Reply*>(task->parent->obj)->elements().emplace_back(make());
  } catch (const std::exception&) {
    return nullptr;
  }
}

redisReplyObjectFunctions make_builders() {
  // Assigned by name, because the struct and its types differ between hiredis 0.14 and 1.x.
  redisReplyObjectFunctions builders{};
  builders.createString = [](const redisReadTask* task, char* bytes, std::size_t size) {
    return place(task, [&] {
      return task->type == REDIS_REPLY_ERROR ? Reply(Reply::Failure{{bytes, size}})
                                             : Reply(std::string(bytes, size));
    });
  };
  builders.createArray = [](const redisReadTask* task, auto size) -> void* {
    int depth = 0;
    for (const auto* outer = task; outer != nullptr; outer = outer->parent) ++depth;
    if (depth > max_depth) return nullptr;
    return place(task, [&] {
      std::vector<Reply> elements;
      elements.reserve(std::min(static_cast<std::size_t>(size), max_reserve));
      return Reply(std::move(elements));
    });
  };
  builders.createInteger = [](const redisReadTask* task, long long number) {
    return place(task, [&] { return Reply(std::int64_t{number}); });
  };
  builders.createNil = [](const redisReadTask* task) {
    return place(task, [] { return Reply(); });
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
  reader_->privdata = &reply_;
  reader_->maxbuf = std::size_t{4} << 20U;
}

Reply* ReplyParser::next(std::string_view& input) {
  for (;;) {
    void* whole = nullptr;
    if (redisReaderGetReply(reader_.get(), &whole) != REDIS_OK) {
      throw Error(Errc::protocol_error, "unreadable reply: " + in_quotes(&reader_->errstr[0]));
    }
    if (whole == &reply_) return &reply_;
    if (whole != nullptr) throw Error(Errc::protocol_error, "the reply is not RESP2");
    if (input.empty()) return nullptr;

    const std::string_view part = input.substr(0, feed_size);
    input.remove_prefix(part.size());
    redisReaderFeed(reader_.get(), part.data(), part.size());  // a failure shows in the next read
  }
}

}  // namespace redgrid::detail
