#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <mutex>

#include <redgrid/events.hpp>

#include "core/audience.hpp"
#include "core/counter.hpp"
#include "executor/request.hpp"

namespace redgrid {
struct CommandMetrics;
}

namespace redgrid::detail {

/// Times the requests of connections that one thread at a time reads from.
class alignas(64) ReplyMeter {
 public:
  explicit ReplyMeter(Audience<CommandEvent>& observers) : observers_(observers) {}

  /// Notes the final reply to a request.
  void answered(const Request& request, const Reply& reply, const Address& server, Instant now) {
    if (!timed(request.first())) return;
    requests_.add();
    latency_.add(now - request.written_at, request.load().calls);
    if (observers_.present()) [[unlikely]] {
      trace(request, reply, server, now);
    }
  }

 private:
  friend class CommandMeters;

  // Neither a wait, a pop that may ride behind one, nor a connection's own housekeeping.
  static bool timed(const Call& call) {
    const Route route = call.command().route;
    return route != Route::blocking && route != Route::pinned && !call.receipt;
  }
  void trace(const Request& request, const Reply& reply, const Address& server, Instant now);

  Audience<CommandEvent>& observers_;
  Counter<Writers::in_turn> requests_;
  Timings<Writers::in_turn> latency_;
};

/// Counts what becomes of a client's calls. Thread-safe.
class CommandMeters final : public Service {
 public:
  explicit CommandMeters(Engine& /*engine*/) {}

  /// A meter for a connection that the I/O thread does not read. It lives as long as the engine.
  ReplyMeter& add_meter();
  /// Notes a call that an error reply has ended.
  void failed(const Call& call, Errc code) noexcept;
  /// Notes a call that has ended without a reply.
  void unanswered(const Call& call, Errc code);

  void report(CommandMetrics& metrics) const;

  Audience<CommandEvent> observers;
  /// The I/O thread's.
  ReplyMeter lanes{observers};
  Counter<Writers::concurrent> retries;

 private:
  /// By code, with room for many more than there are.
  std::array<Counter<Writers::concurrent>, 64> errors_;
  mutable std::mutex mutex_;
  std::deque<ReplyMeter> others_;
};

}  // namespace redgrid::detail
