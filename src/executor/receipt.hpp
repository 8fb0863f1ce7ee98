#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include "core/target.hpp"

namespace redgrid::detail {

class ReceiptBin;

/// The key in which a script leaves its answer, so that a resend finds it instead of running
/// again. Shared by every copy of one request. See `receipt.lua`.
class Receipt {
 public:
  /// How long the server keeps one that is not dropped.
  static constexpr auto lifetime = 5min;

  /// What a copy of the request asks of the script.
  enum class Mode : std::uint8_t {
    /// Run.
    first,
    /// Answer from the receipt, or else run. Leave a receipt in any case, to stop late copies.
    again,
    /// Answer from the receipt, or else only leave an empty one.
    recover,
  };

  explicit Receipt(Scope scope);
  Receipt(const Receipt&) = delete;
  Receipt& operator=(const Receipt&) = delete;
  /// Has the key dropped, unless it must stop a late copy.
  ~Receipt();

  [[nodiscard]] const std::string& key() const noexcept { return key_; }
  /// From when a copy can no longer tell whether another has run.
  [[nodiscard]] Instant expiry() const noexcept { return expiry_; }

  void copy_sent() noexcept;
  /// Notes a copy's reply, and whether it left a receipt.
  void copy_answered(bool stored) noexcept;
  /// Whether a copy has been sent and not answered.
  [[nodiscard]] bool awaits_answer() const noexcept { return unanswered_ > 0; }

  /// Whether the callers have had their answer, which every other copy only repeats.
  bool delivered = false;

 private:
  Scope scope_;
  ReceiptBin& bin_;  // made now, because one made after shutdown would never be closed
  std::string key_;
  Instant expiry_ = never;
  unsigned unanswered_ = 0;
  bool stored_ = false;
};

/// Deletes used receipts, many at a time.
class ReceiptBin final : public Service {
 public:
  explicit ReceiptBin(Engine& engine) : engine_(engine) {}

  void drop(const Scope& scope, const std::string& key);

  [[nodiscard]] bool drained() const override;
  void close() override;

 private:
  void empty();

  Engine& engine_;
  mutable std::mutex mutex_;
  std::vector<std::pair<Scope, std::string>> used_;
  bool closed_ = false;
};

}  // namespace redgrid::detail
