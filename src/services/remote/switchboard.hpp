#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

#include "coordination/flow.hpp"
#include "services/remote/messages.hpp"

namespace redgrid::detail::remote {

/// Connects all of a client's remote calls: it sends their requests together, collects the replies
/// from the client's one list, and hands each to its call.
class Switchboard final : public Service {
 public:
  /// A call's claim to the replies that bear its id.
  class Line {
   public:
    /// The flow is woken when the call is `over`. The request must outlive the line.
    Line(Flow& flow, const RequestMessage& request);
    Line(const Line&) = delete;
    Line& operator=(const Line&) = delete;
    ~Line();

    [[nodiscard]] bool acknowledged() const noexcept { return acknowledged_; }
    /// Whether all that the call waits for has come.
    [[nodiscard]] bool over() const noexcept { return over_; }
    /// The last reply. Requires `over()`.
    [[nodiscard]] ReplyMessage& reply() noexcept { return reply_; }

   private:
    friend Switchboard;
    void receive(ReplyMessage reply);

    Switchboard& board_;
    Flow& flow_;
    const RequestMessage& request_;
    ReplyMessage reply_;
    std::atomic<bool> acknowledged_{false};
    std::atomic<bool> over_{false};
  };

  explicit Switchboard(Engine& engine);

  /// The name under which this client calls.
  [[nodiscard]] const std::string& caller() const noexcept { return caller_; }

  /// Sends the request of a blocking caller, who does its own I/O if it is alone. While threads are
  /// waking from their calls the request waits for them, because each will probably make another,
  /// and one write for all costs far less than one for each.
  void send_blocking(Call& request);
  /// Blocks until a call has ended.
  void wait_for(const AnyPending& call);

 private:
  /// A list that is emptied for as long as there are calls.
  struct Listener {
    explicit Listener(std::string list) : key(std::move(list)) {}

    std::string key;
    std::atomic<bool> active{false};
  };

  void ensure(Listener& listener);
  Task<std::monostate> listen(Flow& flow, Listener& listener);
  void dispatch(const Reply& replies);
  void send_gathered(std::unique_lock<std::mutex>& lock);

  Engine& engine_;
  std::string caller_;
  Listener replies_;
  /// A Java server puts its key prefix before the list for an ack, though not for a result.
  std::optional<Listener> prefixed_acks_;

  std::mutex lines_mutex_;
  std::unordered_map<std::string_view, Line*> lines_;

  std::mutex gathering_mutex_;  // guards this group
  std::vector<Ref<Call>> gathered_;
  /// Negative for a moment if a thread is awake before it has been counted.
  std::ptrdiff_t waking_ = 0;
};

}  // namespace redgrid::detail::remote
