#pragma once

#include <cstddef>
#include <string_view>

#include "connection/connection.hpp"
#include "executor/request.hpp"

namespace redgrid::detail {

/// From this many blocked threads on, they are a crowd: switching between them is what limits the
/// client.
inline constexpr std::size_t crowd = 12;
/// From this many on, one turn each takes as long as a local server does to answer.
inline constexpr std::size_t large_crowd = 24;

/// What a lane asks of whoever knows the other servers. Mostly called on the I/O thread.
class Router {
 public:
  /// Sends a request wherever it now belongs. Thread-safe.
  virtual void reroute(Request request) = 0;
  /// Follows a MOVED or ASK from the server at `from`.
  virtual void redirect(Request request, std::string_view reply, const Address& from) = 0;
  /// Reports a sign that the layout has changed.
  virtual void suspect_layout() = 0;

  /// How many threads are inside a blocking call.
  [[nodiscard]] virtual std::size_t blocked_callers() const = 0;
  [[nodiscard]] virtual bool clustered() const = 0;
  [[nodiscard]] virtual bool sharded_channels() const = 0;

 protected:
  ~Router() = default;
};

}  // namespace redgrid::detail
