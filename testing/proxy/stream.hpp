#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <string>
#include <string_view>

#include "os/socket.hpp"
#include "proxy/faults.hpp"

namespace redgrid::testing::detail {

/// One direction of a proxied connection: paces the reading, and queues what is to be written.
class Stream {
 public:
  /// Reads what has arrived, as far as the rate allows. Zero means any rate.
  std::string read(const Socket& source, std::size_t bytes_per_second);
  /// Stops reading, as when the source closes.
  void end() { ended_ = true; }

  /// Queues bytes that may leave at `due`, once `gate`, if there is one, is released.
  void push(std::string_view bytes, Clock::time_point due = {}, std::shared_ptr<Rule> gate = {});
  /// Writes what may leave and fits. What a closed destination cannot take is dropped.
  void flush(const Socket& destination);
  /// Drops all that is queued, and says whether there was any.
  bool discard();

  [[nodiscard]] bool ended() const { return ended_; }
  [[nodiscard]] bool drained() const { return ended_ && queue_.empty(); }
  [[nodiscard]] bool wants_read(Clock::time_point now) const;
  [[nodiscard]] bool wants_write(Clock::time_point now) const;
  /// When the passing of time next changes what it wants.
  [[nodiscard]] Clock::time_point next_change(Clock::time_point now) const;

 private:
  struct Chunk {
    std::string bytes;
    Clock::time_point due;
    std::shared_ptr<Rule> gate;
    std::size_t sent = 0;
  };

  std::deque<Chunk> queue_;
  std::size_t queued_bytes_ = 0;
  Clock::time_point next_read_;
  bool ended_ = false;
};

}  // namespace redgrid::testing::detail
