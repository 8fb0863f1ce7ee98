#include "coordination/requested_hold.hpp"

#include <algorithm>
#include <utility>

namespace redgrid::detail {

void RequestedHold::on_unmet() noexcept {
  if (copy_at_large_) clean_up();
}

void RequestedHold::clean_up() noexcept { let_go_later(freeing(true)); }

Task<> RequestedHold::request(Flow& flow, const PendingCall& call) {
  try {
    co_await flow.send(call);
  } catch (const Error& error) {
    copy_at_large_ |= error.errc() == Errc::outcome_unknown || call.call().resent();
    on_unmet();
    throw;
  }
  copy_at_large_ |= call.call().resent();
}

void RequestedHold::conclude(bool granted, Instant asked) {
  if (!granted) {
    on_unmet();
  } else if (!begin(asked)) {
    clean_up();
    throw scope().error(Errc::timeout, "the grant took longer than its lease");
  }
}

Task<> RequestedHold::let_go(Flow& flow, const PendingCall& call) {
  // A call that has ended may still be looked at by its lane.
  if (!call.done()) call.call().chore = true;
  try {
    co_await flow.send_to_the_end(call);
  } catch (const Error&) {
    clean_up();
    throw;
  }
}

void RequestedHold::let_go_later(PendingCall call) const noexcept {
  call.operation().hush();  // the lease runs out anyway
  send_chore(std::move(call), std::max<Nanoseconds>(lease(), scope().timeout));
}

}  // namespace redgrid::detail
