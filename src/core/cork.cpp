#include <utility>
#include <vector>

#include <redgrid/detail/cork.hpp>

namespace redgrid::detail {
namespace {

thread_local Cork* innermost = nullptr;
thread_local std::vector<Function<void()>> held;

}  // namespace

Cork::Cork() noexcept : outer_(std::exchange(innermost, this)) {}

Cork::~Cork() {
  release();
  innermost = outer_;
}

bool Cork::active() noexcept { return innermost != nullptr; }

void Cork::hold(Function<void()> wake) { held.push_back(std::move(wake)); }

void Cork::release() {
  if (!active()) return;
  for (auto& wake : held) wake();
  held.clear();
}

void Cork::keep(std::shared_ptr<const Target>& target) noexcept {
  if (Cork* cork = innermost) cork->kept_.swap(target);
}

std::shared_ptr<const Target> Cork::share(const std::shared_ptr<const Target>& target) noexcept {
  if (Cork* cork = innermost; cork != nullptr && cork->kept_ == target) {
    return std::move(cork->kept_);
  }
  return target;
}

}  // namespace redgrid::detail
