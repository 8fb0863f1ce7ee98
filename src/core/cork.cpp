#include <utility>
#include <vector>

#include <redgrid/detail/cork.hpp>

namespace redgrid::detail {
namespace {

thread_local unsigned corks = 0;
thread_local std::vector<Function<void()>> held;

}  // namespace

Cork::Cork() noexcept { ++corks; }

Cork::~Cork() {
  release();
  --corks;
}

bool Cork::active() noexcept { return corks > 0; }

void Cork::hold(Function<void()> wake) { held.push_back(std::move(wake)); }

void Cork::release() {
  if (!active()) return;
  for (auto& wake : held) wake();
  held.clear();
}

}  // namespace redgrid::detail
