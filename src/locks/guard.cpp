#include <redgrid/detail/decode.hpp>
#include <redgrid/locks/guard.hpp>
#include <redgrid/views.hpp>

#include "coordination/hold.hpp"

namespace redgrid {
namespace detail {

Grant::~Grant() {
  if (!hold_ || engine_of(hold_->scope()).forked()) return;
  const Pending<bool> release = hold_->release();
  if (engine_of(hold_->scope()).stopping()) release.operation().hush();
  release.start();
}

bool release_now(Hold& hold) noexcept {
  Engine& engine = engine_of(hold.scope());
  if (engine.forked()) return false;
  try {
    return view::Blocking().deliver(hold.release(), decode::itself);
  } catch (const std::exception& error) {
    engine.log(LogLevel::warning, std::string("a release was not confirmed: ") + error.what());
    return false;
  }
}

}  // namespace detail

LockGuard::LockGuard(detail::Grant grant)
    : session_(grant.hold()->session()), grant_(std::move(grant)) {}

bool LockGuard::held() const noexcept { return grant_ && grant_.hold()->held(); }

std::stop_token LockGuard::stop_token() const noexcept {
  return grant_ ? grant_.hold()->stop_token() : detail::fired_token();
}

bool LockGuard::unlock() noexcept { return grant_ && detail::release_now(*grant_.detach()); }

Future<bool> LockGuard::unlock_async() {
  if (!grant_) throw Error(Errc::invalid_argument, "the guard holds no lock");
  return view::Async().deliver(grant_.detach()->release(), detail::decode::itself);
}

}  // namespace redgrid
