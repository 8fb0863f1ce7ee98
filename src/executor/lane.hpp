#pragma once

#include <atomic>
#include <deque>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "connection/connection.hpp"
#include "executor/inbox.hpp"
#include "executor/write_window.hpp"

namespace redgrid::detail {

class Lane;
class ReplyMeter;

/// How long a connection that is to be replaced may take to deliver its last replies.
inline constexpr auto farewell = 250ms;

/// How a lane is used.
struct LanePolicy {
  /// Whether an unused connection is kept, and so needs a heartbeat. Else it is closed when idle.
  Function<bool()> in_use = [] { return false; };
  /// The least time for which a server that owes a reply may be silent.
  std::optional<Nanoseconds> patience{};
  /// Takes a reply that answers no request; false if this is none.
  Function<bool(const Reply&)> on_push{};
  /// Hears of each request that is written.
  Function<void(const Request&)> on_sent{};
  /// Takes over an answered request, to deliver it later; false if it does not.
  Function<bool(Request&, Reply&)> on_answer{};
  /// Hears of each new connection, and may refuse it by throwing an `Error`.
  Function<void(const ServerInfo&)> on_ready{};
  /// Hears of each failed attempt and each connection that ends.
  Function<void(const Error&)> on_closed{};
};

/// One pipelined connection and the calls that wait for it: it merges them, writes them in order,
/// matches the replies, retries, and ends each call by its deadline.
class Lane final : Connection::Handler {
 public:
  /// A lane without an endpoint only holds calls until it is retired.
  Lane(Engine& engine, Router& router, std::optional<Endpoint> endpoint, LanePolicy policy);

  // From any thread.

  void submit(Ref<Call> call) { inbox_.add(std::move(call)); }
  /// Queues calls as a run that nothing comes between.
  void submit(std::span<const Ref<Call>> calls) { inbox_.add(calls); }
  /// Queues a call about the connection itself, whose error is not logged.
  Ref<Call> send(const PendingCall& pending, Instant deadline);
  /// Queues a request that has been elsewhere, ahead of new calls.
  void submit(Request request) { inbox_.add(std::move(request)); }
  /// Whether no call is queued or unanswered.
  [[nodiscard]] bool idle() const noexcept { return !inbox_.used() && inbox_.under_way() == 0; }
  [[nodiscard]] bool connected() const noexcept { return connected_; }
  /// Whether the server can answer in about the time that sleeping and being woken takes.
  [[nodiscard]] bool local() const noexcept { return local_; }
  /// The calls that are queued or unanswered.
  [[nodiscard]] Request::Load backlog() { return inbox_.backlog(); }

  // On the I/O thread.

  /// Connects without waiting for a call.
  void open();
  /// While retired, the lane passes its calls on to the router and keeps no connection.
  void set_retired(bool retired);
  /// Replaces the connection once its replies are in.
  void reconnect();
  /// Names the cause in the errors of calls that wait in vain, and ends them if it will last.
  void report_trouble(const Error& cause);
  /// Ends every call, for good.
  void close();

 private:
  using Requests = std::deque<Request>;

  void on_ready(const ServerInfo& server) override;
  void on_reply(Reply& reply) override;
  void on_traffic() override;
  void on_written(std::size_t bytes) override;
  void on_name_moved() override { reconnect(); }
  void on_closed(const Error& cause) override;

  void pump();
  void collect(bool may_halve = false);
  void look_out();
  void write_some();
  void retry(Request request, Verdict verdict, Reply& reply);
  void resume_refused(Instant now);
  void evacuate();

  void review();
  void expire_calls(Instant now);
  Instant watch_connection(Instant now);

  /// Takes every request out of `requests`, and out of the backlog.
  Requests withdraw(Requests& requests);

  Engine& engine_;
  Router& router_;
  ReplyMeter& meter_;
  LanePolicy policy_;
  /// A replica's lane passes on whatever it cannot serve at once.
  bool standby_;
  std::optional<Connection> connection_;

  Inbox inbox_;
  std::atomic<bool> connected_{false};
  std::atomic<bool> local_{false};

  std::vector<Ref<Call>> collected_;
  Requests unsent_;
  Requests in_flight_;
  Requests refused_;   // by a busy server: they hold up the lane, to keep their order
  Requests deferred_;  // each waits by itself, and is then routed anew
  WriteBuffer out_;
  WireState wire_;
  WriteWindow window_;
  std::size_t bytes_queued_ = 0;
  std::size_t bytes_written_ = 0;

  Timer timer_;
  Instant next_deadline_ = never;
  Instant quiet_since_{};
  Instant drop_connection_by_ = never;
  std::optional<Error> trouble_;
  bool retired_ = false;
};

}  // namespace redgrid::detail
