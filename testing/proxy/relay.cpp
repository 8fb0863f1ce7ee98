#include "proxy/relay.hpp"

#include <algorithm>

namespace redgrid::testing::detail {

Relay::Relay(std::uint16_t target_port) : target_port_(target_port) {
  update_listener();
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void Relay::control(const std::function<void(State&)>& change) {
  std::packaged_task<void()> task([&] {
    advance();
    change(state_);
    update_listener();
    advance();
  });
  std::future<void> done = task.get_future();
  {
    const std::scoped_lock lock(mutex_);
    controls_.push_back(std::move(task));
  }
  wakeup_->notify();
  done.get();
}

std::shared_ptr<Rule> Relay::arm(Rule::Action action, std::string bytes) {
  auto rule = std::make_shared<Rule>();
  rule->action = action;
  rule->bytes = std::move(bytes);
  rule->wakeup = wakeup_;
  control([&](State& state) { state.faults.rules.push_back(rule); });
  return rule;
}

void Relay::run(const std::stop_token& stop) {
  const std::stop_callback wake_on_stop(stop, [this] { wakeup_->notify(); });
  while (!stop.stop_requested()) {
    await_work();
    std::vector<std::packaged_task<void()>> controls;
    {
      const std::scoped_lock lock(mutex_);
      controls.swap(controls_);
    }
    for (auto& control : controls) control();
    advance();
  }
}

void Relay::await_work() const {
  const auto now = Clock::now();
  auto deadline = Clock::time_point::max();
  std::vector<pollfd> interests{{wakeup_->fd(), POLLIN, 0}, {listener_.fd(), POLLIN, 0}};
  for (const Link& link : state_.links) {
    for (const pollfd& interest : link.interests(now)) interests.push_back(interest);
    deadline = std::min(deadline, link.next_change(now));
  }
  ::poll(interests.data(), interests.size(), poll_timeout(deadline));
  if (interests.front().revents != 0) wakeup_->clear();
}

void Relay::advance() {
  while (Socket client = listener_.accept()) {
    Link& link = state_.links.emplace_back(std::move(client), target_port_, state_.faults);
    link.set_cut(state_.cut_new_links);
    ++state_.accepted;
  }
  for (Link& link : state_.links) link.advance();
  state_.links.remove_if([](const Link& link) { return link.finished(); });
}

void Relay::update_listener() {
  if (state_.refusing) {
    listener_.close();
  } else if (!listener_) {
    reservation_.lend([this] { listener_ = Socket::listen(port()); });
  }
}

}  // namespace redgrid::testing::detail
