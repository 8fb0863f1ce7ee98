#include <redgrid/testing/proxy.hpp>

#include "proxy/relay.hpp"

namespace redgrid::testing {
namespace {

using Action = detail::Rule::Action;
using State = detail::Relay::State;

void set_cut(State& state, bool cut) {
  for (detail::Link& link : state.links) link.set_cut(cut);
}

}  // namespace

bool Fault::triggered() const { return rule_->hits > 0; }

bool Fault::wait(std::chrono::milliseconds timeout) const {
  return eventually([this] { return triggered(); }, timeout);
}

void HeldReply::release() const { rule().release(); }

bool HeldRequest::deliver(std::chrono::milliseconds timeout) const {
  rule().release();
  return eventually([this] { return rule().answered.load(); }, timeout);
}

std::size_t RequestCounter::value() const { return rule_->hits; }

Proxy::Proxy(std::uint16_t target_port) : relay_(std::make_unique<detail::Relay>(target_port)) {}

Proxy::Proxy(Proxy&&) noexcept = default;
Proxy& Proxy::operator=(Proxy&&) noexcept = default;
Proxy::~Proxy() = default;

std::string Proxy::url() const { return "redis://" + address(); }

std::string Proxy::address() const { return detail::loopback_address(port()); }

std::uint16_t Proxy::port() const { return relay_->port(); }

void Proxy::cut() {
  relay_->control([](State& state) {
    set_cut(state, true);
    state.cut_new_links = true;
  });
}

void Proxy::cut_existing() {
  relay_->control([](State& state) { set_cut(state, true); });
}

void Proxy::refuse_connections() {
  relay_->control([](State& state) { state.refusing = true; });
}

void Proxy::heal() {
  relay_->control([](State& state) {
    set_cut(state, false);
    state.cut_new_links = false;
    state.refusing = false;
  });
}

void Proxy::close_connections() {
  relay_->control([](State& state) { state.links.clear(); });
}

void Proxy::delay_replies(std::chrono::milliseconds delay) {
  relay_->control([&](State& state) { state.faults.reply_delay = delay; });
}

void Proxy::throttle(std::size_t bytes_per_second) {
  relay_->control([&](State& state) { state.faults.bytes_per_second = bytes_per_second; });
}

Fault Proxy::drop_reply(std::string bytes) {
  return Fault(relay_->arm(Action::drop_reply, std::move(bytes)));
}

HeldReply Proxy::hold_reply(std::string bytes) {
  return HeldReply(relay_->arm(Action::hold_reply, std::move(bytes)));
}

HeldRequest Proxy::hold_request(std::string bytes) {
  return HeldRequest(relay_->arm(Action::hold_request, std::move(bytes)));
}

Fault Proxy::close_mid_request(std::string bytes) {
  return Fault(relay_->arm(Action::close_mid_request, std::move(bytes)));
}

RequestCounter Proxy::count_requests(std::string bytes) {
  return RequestCounter(relay_->arm(Action::count, std::move(bytes)));
}

std::size_t Proxy::accepted_connections() const {
  std::size_t count = 0;
  relay_->control([&](const State& state) { count = state.accepted; });
  return count;
}

std::size_t Proxy::open_connections() const {
  std::size_t count = 0;
  relay_->control([&](const State& state) {
    for (const detail::Link& link : state.links) count += link.client_connected() ? 1U : 0U;
  });
  return count;
}

}  // namespace redgrid::testing
