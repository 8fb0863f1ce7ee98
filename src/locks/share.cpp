#include "locks/share.hpp"

#include <utility>

namespace redgrid::detail {
namespace {

Admission admission_in(const Reply& answer) {
  const std::int64_t pause = answer[2].integer();
  return {answer[0].integer() == 1, answer[1].integer(),
          pause < 0 ? Duration::forever() : Milliseconds(pause + 1)};
}

}  // namespace

Task<Admission> Share::take(Flow& flow, const PendingCall& call, Instant asked) {
  co_await request(flow, call);
  const Admission admission = admission_in(call.value());
  conclude(admission.granted, asked);
  co_return admission;
}

Task<bool> Share::give_back(Flow& flow) {
  const PendingCall release = freeing(copy_at_large());
  co_await hand_over(flow, release.call(), extent());
  co_await let_go(flow, release);
  const Admission outcome = admission_in(release.value());
  offer_room(flow.target(), outcome.room, told_in(release.value(), 3));
  // A resend finds the share gone if the first copy freed it.
  co_return outcome.granted || release.call().resent();
}

Task<Grant> Applicant::win() {
  co_await enter();
  co_return std::move(grant_);
}

Call* Applicant::prepare() {
  next_ = draft();
  return &next_.request.call();
}

Task<Admission> Applicant::ask(bool leads) {
  // What a leader asks for may differ.
  if (leads || !next_.share) prepare();
  Application own = std::move(next_);
  const Admission admission = co_await own.share->take(flow(), own.request, asked());
  if (admission.granted) grant_ = Grant(std::move(own.share));
  co_return admission;
}

Task<bool> Applicant::secure() {
  co_await await_replication(flow(), grant_);
  co_return static_cast<bool>(grant_);
}

std::string tombstones_of(const Target& target) { return target.prefixed("redgrid_tombstones"); }

}  // namespace redgrid::detail
