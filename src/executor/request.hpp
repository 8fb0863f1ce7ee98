#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <boost/container/small_vector.hpp>

#include "connection/buffer.hpp"
#include "executor/call.hpp"
#include "executor/receipt.hpp"
#include "executor/server_error.hpp"

namespace redgrid::detail {

/// What writing a request depends on besides its calls.
struct WireState {
  /// The scripts that this connection has sent.
  std::set<std::string, std::less<>> scripts;
  bool sharded_channels = false;
};

/// What goes on the wire as one, and is retried as one: merged calls, or a MULTI/EXEC block.
/// It does no I/O, and belongs to one thread at a time.
class Request {
 public:
  explicit Request(Ref<Call> call);
  /// Another copy of a receipted call that is under way.
  Request(Ref<Call> call, Receipt::Mode mode);

  /// Takes in `call` if the two can go as one.
  bool absorb(Ref<Call>& call, bool clustered);

  /// Drops the calls that have ended and marks the rest as sent; false if nothing is left to send.
  [[nodiscard]] bool prepare();
  void write(WriteBuffer& out, WireState& wire);

  /// Takes the next reply off the wire. True if it was the last, which then is the answer.
  [[nodiscard]] bool accept(Reply& reply);
  /// Gives each call its share of the answer.
  void deliver(Reply& answer);
  /// Notes that the server did not run this copy.
  void refused();
  /// Applies the retry rules after a lost connection, adding what may be sent again to `again`.
  void lost(const Error& cause, std::deque<Request>& again) &&;

  /// Ends the calls that are past their deadline. Returns the earliest deadline of the others.
  Instant expire(Instant now, Errc code, std::string_view cause);
  void give_up(Errc code, std::string_view cause);
  /// Whether there is still a reason to send it.
  [[nodiscard]] bool needed(Instant now) const;

  /// Whether it joins several objects, of which an ACL may forbid only some.
  [[nodiscard]] bool spans_objects() const;
  /// Its calls, each as a request of its own.
  [[nodiscard]] std::vector<Request> separate() const;

  [[nodiscard]] const Call& first() const { return *calls_.front(); }
  [[nodiscard]] Route route() const { return command().route; }
  [[nodiscard]] Instant latest_deadline() const;

  /// What it adds to a backlog.
  struct Load {
    std::size_t calls = 0;
    std::size_t bytes = 0;
  };
  [[nodiscard]] Load load() const noexcept { return load_; }

  /// How often the server has refused it.
  [[nodiscard]] unsigned refusals() const noexcept { return refusals_; }
  /// Whether its next copy follows an ASK.
  bool asking = false;
  /// For a lane: when it may be tried again, and where its bytes end in the stream.
  Instant not_before{};
  std::size_t stream_end = 0;
  /// When its last copy was written.
  Instant written_at{};

 private:
  Request(Ref<Call> call, bool atomic);

  [[nodiscard]] const Command& command() const { return first().command(); }
  [[nodiscard]] bool all_settled() const;
  [[nodiscard]] bool in_multi() const { return atomic_ || !command().looks_up.empty(); }
  /// How many commands it is on the wire, MULTI and EXEC aside.
  [[nodiscard]] std::size_t commands() const;
  bool prepare_block();
  bool write_shortcut(WriteBuffer& out);
  void end_shortcut(Reply& reply) const;
  void explain_abort(Reply& reply);
  void write_command(WriteBuffer& out, WireState& wire, bool in_block);
  void deliver_command(Reply& answer);
  void deliver_block(Reply& answer);
  void deliver_elements(Reply& answer);

  boost::container::small_vector<Ref<Call>, 1> calls_;
  Load load_;
  std::size_t words_ = 0;
  std::shared_ptr<Receipt> receipt_;
  Receipt::Mode mode_ = Receipt::Mode::first;
  bool written_ = false;
  bool took_shortcut_ = false;
  unsigned losses_ = 0;
  unsigned refusals_ = 0;

  bool atomic_;
  std::vector<Request> block_;  // an atomic batch's commands
  std::size_t replies_before_ = 0;
  std::optional<Reply> early_error_;
  bool unguarded_ = false;  // MULTI itself was refused
};

/// Adds `call` to the last request if it can, and else as a new one.
void gather(auto& requests, Ref<Call> call, bool clustered) {
  if (requests.empty() || !requests.back().absorb(call, clustered)) {
    requests.emplace_back(std::move(call));
  }
}

}  // namespace redgrid::detail
