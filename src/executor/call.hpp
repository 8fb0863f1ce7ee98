#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include <fmt/format.h>

#include "core/operation.hpp"
#include "executor/command.hpp"

namespace redgrid::detail {

class Receipt;

/// Calls that were sent as a batch. It lives until each has finished.
class CallGroup {
 public:
  virtual void member_finished() noexcept = 0;

 protected:
  ~CallGroup() = default;
};

/// One caller's command, already encoded, and in the end its reply.
class Call final : public Operation {
 public:
  /// A run of encoded words.
  struct Words {
    std::string_view bytes;
    std::size_t count;
  };
  enum class Part { keys, shared, own };

  Call(Scope scope, const Command& command);
  ~Call() override;

  void start() override;
  void run() override;
  void cancel() override;

  /// A reference, for the thread that has the `Pending`. The first costs nothing.
  [[nodiscard]] Ref<Call> share() noexcept { return {this, !take_spare_reference()}; }

  /// Parts must be added in order.
  void add(Part part, std::string_view word);
  [[nodiscard]] Words words(Part part) const noexcept {
    const auto index = static_cast<std::size_t>(part);
    const std::size_t begin = index == 0 ? 0 : parts_[index - 1].end;
    return {{bytes_.data() + begin, parts_[index].end - begin}, parts_[index].count};
  }
  [[nodiscard]] std::size_t size() const noexcept { return bytes_.size(); }
  [[nodiscard]] const Command& command() const noexcept { return *command_; }

  /// Ends `hold_back`, because the batch is being sent; false if the call has already ended.
  [[nodiscard]] bool join(CallGroup& group) noexcept {
    group_ = &group;
    return (flip(is_held_back | is_grouped) & is_done) == 0;
  }

  /// Notes that calls are about to be written. Those that are `settled` afterwards must not be.
  static void mark_sent(std::span<const Ref<Call>> calls) noexcept;
  /// Notes that the server has refused the one copy that was sent.
  void mark_refused() noexcept { sent_ = false; }
  /// Notes that a copy was lost with its connection, and so may land at any time.
  void mark_resent() noexcept { set(is_resent); }
  /// Whether the server may have seen the call.
  [[nodiscard]] bool sent() const noexcept { return sent_ || resent(); }
  [[nodiscard]] bool resent() const noexcept { return has(is_resent); }
  /// Whether anyone still waits for the reply.
  [[nodiscard]] bool wanted() const noexcept { return !settled() && !has(is_abandoned); }

  /// Ends with the server's reply, which may be an error. A reply that comes too late is undone.
  void complete(Reply&& answer) noexcept;
  /// Ends without a reply: with `code`, or with `outcome_unknown` if the call may have had an
  /// effect.
  void give_up(Errc code, std::string_view cause) noexcept;

  Reply reply;
  Instant deadline = never;
  /// Time that a flow gives it beyond the usual timeout.
  Nanoseconds allowance{};
  /// Set beforehand for a call that may have to be settled over another connection.
  std::shared_ptr<Receipt> receipt;
  /// Tells atomic batches apart. Zero outside one.
  std::uint64_t block = 0;
  /// Keeps a read from the replicas, because something is decided by it.
  bool master_only = false;
  /// A release or the like, which frees more than it costs: a full backlog does not refuse it.
  bool chore = false;
  /// Its thread does nothing until it ends, so no other such call comes before or after it.
  bool blocks_caller = false;

 private:
  void discard() noexcept override;
  void tell_group() noexcept override { group_->member_finished(); }

  std::atomic<bool> sent_{false};
  const Command* command_;
  CallGroup* group_ = nullptr;
  struct Extent {
    std::size_t end = 0;
    std::size_t count = 0;
  };
  std::array<Extent, 3> parts_{};
  fmt::basic_memory_buffer<char, 176> bytes_;
};

/// Sends a call that nobody waits for, and keeps trying for `patience`. An error is logged.
void send_chore(PendingCall pending, Nanoseconds patience);

}  // namespace redgrid::detail
