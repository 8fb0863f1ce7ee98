#pragma once

#include <memory>
#include <utility>

namespace redgrid::detail {

class Hold;

/// The duty to release a hold. Destroying it queues the release.
class Grant {
 public:
  Grant() = default;
  explicit Grant(std::shared_ptr<Hold> hold) noexcept : hold_(std::move(hold)) {}
  Grant(Grant&&) noexcept = default;
  Grant& operator=(Grant&& other) noexcept {
    const Grant replaced(std::exchange(hold_, std::move(other.hold_)));
    return *this;
  }
  ~Grant();

  explicit operator bool() const noexcept { return hold_ != nullptr; }
  [[nodiscard]] const std::shared_ptr<Hold>& hold() const noexcept { return hold_; }
  /// Passes the duty to the caller.
  [[nodiscard]] std::shared_ptr<Hold> detach() noexcept { return std::move(hold_); }

 private:
  std::shared_ptr<Hold> hold_;
};

/// Releases a hold and waits for the answer. Logs instead of throwing.
bool release_now(Hold& hold) noexcept;

}  // namespace redgrid::detail
