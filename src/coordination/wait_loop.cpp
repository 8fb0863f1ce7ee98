#include "coordination/wait_loop.hpp"

#include <algorithm>
#include <charconv>

#include "coordination/object_meters.hpp"
#include "core/text.hpp"

namespace redgrid::detail {
namespace {

// Waits on one object tend to come in runs, which then share a subscription.
constexpr auto linger = 50ms;
// How far past the wait's deadline an attempt may run.
constexpr auto overtime = 500ms;

}  // namespace

WaitLoop::~WaitLoop() {
  flow_.limit_calls(never);
  if (channel_) flow_.engine().service<Subscriber>().remove(*channel_, *this, linger);
  if (!waiting_since_) return;
  KindMeter& meter = meter_of(flow_.target());
  meter.wait_time.add(Clock::now() - *waiting_since_);
  meter.waiting.add(-1);
}

void WaitLoop::begin_waiting() noexcept {
  if (!waiting_since_) {
    waiting_since_ = Clock::now();
    meter_of(flow_.target()).waiting.add();
  }
  flow_.limit_calls(deadline_ + overtime);
}

void WaitLoop::listen_on(Channel channel) {
  if (channel_ == channel) return;
  auto& subscriber = flow_.engine().service<Subscriber>();
  if (channel_) subscriber.remove(*channel_, *this, linger);
  channel_ = std::move(channel);
  subscriber.add(*channel_, *this);
}

Attempt WaitLoop::ride_out(const Error& error) {
  flow_.throw_if_interrupted();
  if (!waiting_since_ || !is_transient(error.errc())) throw Error(error);
  return Attempt::refused(pause_after(flow_.engine().config.retry_delay, ++failures_));
}

Instant WaitLoop::prepare_to_sleep(const Attempt& outcome) {
  begin_waiting();
  if (outcome.kind_ == Attempt::Kind::refused && channel_of_ != nullptr && !channel_) {
    listen_on(channel_of_(flow_.target()));
  }
  const Duration pause = std::min(outcome.pause_, flow_.engine().config.recheck_interval);
  return std::min(deadline_, deadline_after(pause));
}

void WaitLoop::check() {
  flow_.throw_if_interrupted();
  if (denied_) {
    throw flow_.scope().error(
        Errc::permission_denied,
        "cannot subscribe to " + in_quotes(channel_->name) + "; allow it in the user's ACL");
  }
}

void WaitLoop::on_message(std::string_view /*channel*/, const std::string& message) {
  std::uint64_t number = 0;
  std::from_chars(message.data(), message.data() + message.size(), number);
  number_heard_ = number;
  flow_.wake();
}

void WaitLoop::on_failed(const Error& cause) {
  if (cause.errc() != Errc::permission_denied) return;
  denied_ = true;
  flow_.wake();
}

}  // namespace redgrid::detail
