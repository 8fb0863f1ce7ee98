#include "locks/share.hpp"

#include <algorithm>
#include <utility>

namespace redgrid::detail {
namespace {

Admission admission_in(const Reply& answer) {
  const std::int64_t pause = answer[2].integer();
  return {answer[0].integer() == 1, answer[1].integer(),
          pause < 0 ? Duration::forever() : Milliseconds(pause + 1)};
}

}  // namespace

Task<Admission> Share::take(Flow& flow, const PendingCall& request) {
  const Instant asked = Clock::now();
  try {
    co_await flow.send(request);
  } catch (const Error& error) {
    if (error.errc() == Errc::outcome_unknown || request.call().resent()) clean_up();
    throw;
  }
  const Admission admission = admission_in(request.value());
  copy_at_large_ = request.call().resent();
  if (admission.granted && begin(asked)) co_return admission;

  if (admission.granted || copy_at_large_) clean_up();
  if (!admission.granted) co_return admission;
  throw scope().error(Errc::timeout, "the grant took longer than its lease");
}

Task<bool> Share::give_back(Flow& flow) {
  const PendingCall release = freeing(copy_at_large_);
  release.call().chore = true;
  try {
    co_await flow.send_to_the_end(release);
  } catch (const Error&) {
    clean_up();
    throw;
  }
  const Admission outcome = admission_in(release.value());
  offer_room(flow.target(), outcome.room);
  // A resend finds the share gone if the first copy freed it.
  co_return outcome.granted || release.call().resent();
}

void Share::clean_up() noexcept {
  PendingCall release = freeing(true);
  release.operation().hush();  // the lease runs out anyway
  send_chore(std::move(release), std::max<Nanoseconds>(lease(), scope().timeout));
}

Task<Grant> Applicant::win() {
  co_await enter();
  co_return std::move(grant_);
}

Task<Admission> Applicant::apply(std::shared_ptr<Share> share, PendingCall request) {
  const Admission admission = co_await share->take(flow(), request);
  if (admission.granted) grant_ = Grant(std::move(share));
  co_return admission;
}

Task<bool> Applicant::secure() {
  co_await await_replication(flow(), grant_);
  co_return static_cast<bool>(grant_);
}

std::string tombstones_of(const Target& target) { return target.prefixed("redgrid_tombstones"); }

}  // namespace redgrid::detail
