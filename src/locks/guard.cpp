#include <redgrid/detail/decode.hpp>
#include <redgrid/locks/guard.hpp>
#include <redgrid/views.hpp>

#include "coordination/hold.hpp"

namespace redgrid {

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
