#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace redgrid::testing::detail {

/// Finds where each RESP2 value of a stream ends, however the stream is cut into pieces.
class RespScanner {
 public:
  /// Removes from the front of `bytes`, and returns, what belongs to the current value.
  std::string_view take(std::string_view& bytes);

  /// Whether what was last taken ended a value.
  [[nodiscard]] bool complete() const { return values_left_ == 0; }

 private:
  void end_header();

  std::string header_;
  std::size_t values_left_ = 0;
  std::size_t bulk_left_ = 0;
};

}  // namespace redgrid::testing::detail
