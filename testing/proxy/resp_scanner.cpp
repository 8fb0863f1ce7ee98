#include "proxy/resp_scanner.hpp"

#include <algorithm>
#include <charconv>

namespace redgrid::testing::detail {

std::string_view RespScanner::take(std::string_view& bytes) {
  if (complete()) values_left_ = 1;
  std::size_t size = 0;
  while (size < bytes.size() && !complete()) {
    if (bulk_left_ > 0) {
      const std::size_t skipped = std::min(bulk_left_, bytes.size() - size);
      size += skipped;
      bulk_left_ -= skipped;
      if (bulk_left_ == 0) --values_left_;
    } else {
      header_ += bytes[size++];
      if (header_.back() == '\n') end_header();
    }
  }
  const std::string_view taken = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return taken;
}

void RespScanner::end_header() {
  std::size_t length = 0;  // A nil's length, -1, does not parse.
  const bool sized =
      std::from_chars(header_.data() + 1, header_.data() + header_.size(), length).ec ==
      std::errc{};
  if (sized && header_.front() == '$') {
    bulk_left_ = length + 2;
  } else {
    if (sized && header_.front() == '*') values_left_ += length;
    --values_left_;
  }
  header_.clear();
}

}  // namespace redgrid::testing::detail
