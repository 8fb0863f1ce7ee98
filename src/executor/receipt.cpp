#include "executor/receipt.hpp"

#include <algorithm>
#include <utility>

#include "executor/call.hpp"

namespace redgrid::detail {
namespace {

constexpr Command drop_receipts{
    .name = "UNLINK", .effect = Effect::idempotent, .merge = Merge::any_keys, .own_keys = true};

}  // namespace

Receipt::Receipt(Scope scope)
    : scope_(std::move(scope)),
      bin_(engine_of(scope_).service<ReceiptBin>()),
      key_(scope_.target->prefixed("redgrid_receipt") + ':' + engine_of(scope_).unique_id()) {}

Receipt::~Receipt() {
  if (stored_ && unanswered_ == 0) bin_.drop(scope_, key_);
}

void Receipt::copy_sent() noexcept {
  if (expiry_ == never) expiry_ = Clock::now() + lifetime - 30s;
  ++unanswered_;
}

void Receipt::copy_answered(bool stored) noexcept {
  --unanswered_;
  stored_ = stored_ || stored;
}

void ReceiptBin::drop(const Scope& scope, const std::string& key) {
  const std::scoped_lock lock(mutex_);
  if (closed_) return;
  if (used_.empty()) engine_.loop.set_alarm(Clock::now() + 10ms, [this] { empty(); });
  used_.emplace_back(scope, key);
}

void ReceiptBin::empty() {
  std::unique_lock lock(mutex_);
  auto used = std::exchange(used_, {});
  lock.unlock();
  // In a cluster only neighbours of one slot merge.
  std::ranges::stable_sort(used, {}, [](const auto& entry) { return entry.first.target->slot; });
  for (const auto& [scope, key] : used) {
    PendingCall call = CallBuilder(scope, drop_receipts).key(key).build();
    call.operation().hush();  // it expires anyway
    send_chore(std::move(call), scope.timeout);
  }
}

bool ReceiptBin::drained() const {
  const std::scoped_lock lock(mutex_);
  return used_.empty();
}

void ReceiptBin::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  used_.clear();
}

}  // namespace redgrid::detail
