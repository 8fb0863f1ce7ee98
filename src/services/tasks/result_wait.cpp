#include "services/tasks/result_wait.hpp"

#include <utility>

#include "core/text.hpp"
#include "services/tasks/layout.hpp"
#include "services/tasks/result_board.hpp"
#include "services/tasks/task_look.lua.hpp"

namespace redgrid::detail::tasks {
namespace {

using Origin = ResultWait::Origin;

constexpr Command look_up{.script = &lua::task_look,
                          .effect = Effect::idempotent,
                          .merge = Merge::same_keys,
                          .split = Split::element,
                          .frame = add_keys};

Origin origin_of(const Submission& submission) {
  return submission.fresh ? Origin::fresh : Origin::named;
}

}  // namespace

ResultWait::ResultWait(Scope scope, std::string id, Origin origin, std::stop_token stop)
    : Operation(std::move(scope)),
      board_(engine().service<ResultBoard>()),
      id_(std::move(id)),
      origin_(origin),
      stop_(std::move(stop)) {}

void ResultWait::start() {
  if (stop_.stop_requested()) return fail(Errc::cancelled, "cancelled");
  if (!board_.add(*this)) return fail(Errc::shut_down, explain_refusal(Errc::shut_down));
  if (submission) {
    submission.operation().hush();
    submission.start();
    when_done(submission.operation(), [self = Ref<ResultWait>(this)] { self->on_submitted(); });
  } else if (origin_ == Origin::foreign) {
    confirm();
  }
  if (stop_.stop_possible()) on_stop_.emplace(stop_, Canceller{this});
}

void ResultWait::cancel() {
  const Ref<ResultWait> self = board_.take(*this);
  if (!self) return;
  if (origin_ != Origin::foreign) {
    send_chore(CallBuilder(scope(), tasks::cancel).arg(id_).build(), scope().timeout);
  }
  fail(Errc::cancelled, "cancelled");
}

void ResultWait::on_submitted() {
  if (const auto& failure = submission.operation().error()) return give_up(failure);
  confirm();
}

void ResultWait::confirm() {
  if (board_.confirm(*this)) look();
}

void ResultWait::look(Function<void()> then) {
  const PendingCall pending = CallBuilder(scope(), look_up)
                                  .shared(engine().id)
                                  .arg(id_)
                                  .arg(origin_ == Origin::fresh ? "0" : "1")
                                  .build();
  Call& call = pending.call();
  call.hush();
  when_done(call, [self = Ref<ResultWait>(this), &call, then = std::move(then)]() mutable {
    self->on_looked(call);
    if (then) then();
  });
  pending.start();
}

void ResultWait::on_looked(const Call& call) {
  const bool late = Clock::now() >= deadline;
  if (const auto& failure = call.error()) {
    // As in any wait, only the first attempt fails because the server is away.
    const bool first = origin_ == Origin::foreign && !answered_;
    const Error error = as_error(failure);
    if (!first && !late && is_transient(error.errc())) return;
    const Errc code = error.errc() == Errc::outcome_unknown ? Errc::timeout : error.errc();
    return give_up(std::make_exception_ptr(Error(code, error.what())));
  }
  answered_ = true;
  if (call.reply.is_text() && !call.reply.text().empty()) {
    if (board_.take(*this)) conclude(call.reply.text());
  } else if (late) {
    give_up(std::make_exception_ptr(error_of(Errc::timeout, "it has not finished yet")));
  }
}

void ResultWait::give_up(const std::exception_ptr& error) {
  if (board_.take(*this)) fail(error);
}

Error ResultWait::error_of(Errc code, std::string_view cause) const {
  return scope().error(code, ("task " + in_quotes(id_) + ": ").append(cause));
}

void ResultWait::conclude(std::string_view outcome) {
  const std::string_view rest = outcome.substr(1);
  const auto end_with = [this](Errc code, std::string_view cause) {
    fail(std::make_exception_ptr(error_of(code, cause)));
  };
  switch (static_cast<Ending>(outcome.front())) {
    case Ending::value:
      if (!settle()) return;
      value = rest;
      return finish();
    case Ending::undecodable:
      return end_with(Errc::decode_failed, rest);
    case Ending::cancelled:
      return end_with(Errc::cancelled, "it was cancelled");
    case Ending::unknown:
      return end_with(Errc::invalid_argument, "there is no such task, or its result has expired");
    default:
      return end_with(Errc::remote_error, rest);
  }
}

Pending<std::string> expect_result(const Submission& submission) {
  auto* wait = new ResultWait(submission.call.scope(), submission.id, origin_of(submission));
  Pending<std::string> pending(wait, wait->value);
  pending.start();
  return pending;
}

void confirm(const Pending<std::string>& wait) {
  if (!wait.operation().engine().forked()) static_cast<ResultWait&>(wait.operation()).confirm();
}

Pending<std::string> invoke(Submission submission, std::stop_token stop) {
  auto* wait = new ResultWait(submission.call.scope(), std::move(submission.id),
                              origin_of(submission), std::move(stop));
  wait->submission = std::move(submission.call);
  return {wait, wait->value};
}

Pending<std::string> await_result(const Scope& scope, std::string_view id, Duration wait,
                                  std::stop_token stop) {
  auto* result = new ResultWait(scope, std::string(id), Origin::foreign, std::move(stop));
  result->deadline = deadline_after(wait);
  return {result, result->value};
}

}  // namespace redgrid::detail::tasks
