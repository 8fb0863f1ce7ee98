#include "proxy/link.hpp"

#include <algorithm>

namespace redgrid::testing::detail {
namespace {

using Action = Rule::Action;

pollfd interest(int fd, bool read, bool write) {
  const auto events = static_cast<short>((read ? POLLIN : 0) | (write ? POLLOUT : 0));
  // poll reports a hang-up even when asked for nothing, but skips a negative descriptor.
  return {events != 0 ? fd : -1, events, 0};
}

}  // namespace

void Link::advance() {
  if (!server_ && !cut_) server_ = Socket::begin_connect(target_port_);
  read_requests();
  if (server_) read_replies();

  if (drops_traffic()) {
    lost_bytes_ |= requests_.discard();
    lost_bytes_ |= replies_.discard();
  }
  if (cut_ || !server_) return;
  requests_.flush(*server_);
  replies_.flush(client_);
  if (requests_.drained() && (!held_request_ || held_request_->answered || lost_bytes_)) {
    server_->close_output();
  }
}

bool Link::finished() const {
  if (cut_) return requests_.ended() && (!server_ || replies_.ended());
  return replies_.drained();
}

std::array<pollfd, 2> Link::interests(Clock::time_point now) const {
  return {
      interest(client_.fd(), requests_.wants_read(now), replies_.wants_write(now)),
      interest(server_ ? server_->fd() : -1, replies_.wants_read(now), requests_.wants_write(now))};
}

Clock::time_point Link::next_change(Clock::time_point now) const {
  return std::min(requests_.next_change(now), replies_.next_change(now));
}

std::string_view Link::take(RespScanner& scanner, std::string_view& bytes) const {
  return speaks_resp_.value_or(false) ? scanner.take(bytes) : std::exchange(bytes, {});
}

void Link::read_requests() {
  const std::string received = requests_.read(client_, faults_->bytes_per_second);
  if (!speaks_resp_ && !received.empty()) speaks_resp_ = received.front() == '*';

  for (std::string_view rest = received; !rest.empty();) {
    request_ += take(request_scanner_, rest);
    const bool complete = request_scanner_.complete();
    if (complete) faults_->count(request_);
    lost_bytes_ |= cut_;

    const bool doomed = drops_traffic() || held_request_;
    auto rule = doomed ? nullptr : faults_->claim(request_, complete);
    if (rule && rule->action == Action::close_mid_request) return close_mid_request(*rule);
    if (complete) forward_request(std::move(rule));
  }
}

void Link::forward_request(std::shared_ptr<Rule> rule) {
  const bool hold = rule && rule->action == Action::hold_request;
  requests_.push(request_, {}, hold ? rule : nullptr);
  request_.clear();
  if (hold) {
    held_request_ = rule;
    close_client();
    ++rule->hits;
  }
  if (!lost_bytes_) unanswered_.push_back(std::move(rule));
}

void Link::close_mid_request(Rule& rule) {
  requests_.push(std::string_view(request_).substr(0, request_.size() / 2));
  close_client();
  ++rule.hits;
}

void Link::close_client() {
  client_.close();
  requests_.end();
}

void Link::read_replies() {
  const std::string received = replies_.read(*server_, faults_->bytes_per_second);
  const auto due = Clock::now() + faults_->reply_delay;

  for (std::string_view rest = received; !rest.empty();) {
    std::shared_ptr<Rule> rule;
    if (reply_scanner_.complete() && !unanswered_.empty()) {
      rule = std::move(unanswered_.front());
      unanswered_.pop_front();
    }
    if (rule) {
      rule->answered = true;
      rule->hits = 1;
      if (rule->action == Action::drop_reply) return replies_.end();
    }
    replies_.push(take(reply_scanner_, rest), due, std::move(rule));
  }
}

}  // namespace redgrid::testing::detail
