#include "proxy/stream.hpp"

#include <algorithm>

namespace redgrid::testing::detail {
namespace {

/// Past this, a slow destination slows the source.
constexpr std::size_t max_queued_bytes = std::size_t{1024} * 1024;
constexpr std::size_t throttled_reads_per_second = 100;

}  // namespace

std::string Stream::read(const Socket& source, std::size_t bytes_per_second) {
  if (!wants_read(Clock::now())) return {};
  const bool throttled = bytes_per_second != 0;
  auto bytes = source.receive(throttled ? bytes_per_second / throttled_reads_per_second + 1
                                        : Socket::max_read);
  if (!bytes) {
    end();
    return {};
  }
  if (throttled) {
    const std::chrono::duration<double> cost(static_cast<double>(bytes->size()) /
                                             static_cast<double>(bytes_per_second));
    next_read_ = Clock::now() + std::chrono::ceil<Clock::duration>(cost);
  }
  return std::move(*bytes);
}

void Stream::push(std::string_view bytes, Clock::time_point due, std::shared_ptr<Rule> gate) {
  queued_bytes_ += bytes.size();
  // What arrived together leaves together, so that a pipeline stays one.
  if (!gate && !queue_.empty() && queue_.back().due == due && queue_.back().sent == 0) {
    queue_.back().bytes += bytes;
  } else {
    queue_.push_back({std::string(bytes), due, std::move(gate)});
  }
}

void Stream::flush(const Socket& destination) {
  while (wants_write(Clock::now())) {
    Chunk& chunk = queue_.front();
    const std::string_view rest = std::string_view(chunk.bytes).substr(chunk.sent);
    const std::size_t sent = destination.send_some(rest).value_or(rest.size());
    chunk.sent += sent;
    queued_bytes_ -= sent;
    if (sent < rest.size()) return;
    queue_.pop_front();
  }
}

bool Stream::discard() {
  queue_.clear();
  return std::exchange(queued_bytes_, 0) > 0;
}

bool Stream::wants_read(Clock::time_point now) const {
  return !ended_ && queued_bytes_ < max_queued_bytes && next_read_ <= now;
}

bool Stream::wants_write(Clock::time_point now) const {
  if (queue_.empty()) return false;
  const Chunk& next = queue_.front();
  return next.due <= now && (!next.gate || next.gate->released);
}

Clock::time_point Stream::next_change(Clock::time_point now) const {
  auto change = Clock::time_point::max();
  if (next_read_ > now) change = next_read_;
  if (!queue_.empty() && queue_.front().due > now) change = std::min(change, queue_.front().due);
  return change;
}

}  // namespace redgrid::testing::detail
