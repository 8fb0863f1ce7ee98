#include "executor/node.hpp"

#include <algorithm>
#include <utility>

namespace redgrid::detail {

Node::Node(Engine& engine, Router& router, std::optional<Address> address,
           Function<void(const Error*)> on_state)
    : engine_(engine),
      router_(router),
      address_(std::move(address)),
      on_state_(std::move(on_state)),
      main_(&add_lane({
          .in_use = [this] { return !retired_; },
          .on_ready =
              [this](const ServerInfo&) {
                if (std::exchange(outage_logged_, false)) {
                  engine_.log(LogLevel::info, "connected to " + address_->to_string());
                }
                on_state_(nullptr);
              },
          .on_closed = [this](const Error& cause) { on_main_closed(cause); },
      })),
      // A dead connection must be replaced in time for the next renewal.
      renewal_(&add_lane(
          {.patience = std::min(engine.config.timeout.nanoseconds(),
                                engine.config.lock_watchdog_timeout.nanoseconds() / 6)})) {
  if (address_) direct_.emplace(engine, router, *address_, *main_);
}

void Node::on_main_closed(const Error& cause) {
  direct_->drop_if_free();
  on_state_(&cause);
  if (!retired_ && !std::exchange(outage_logged_, true)) {
    engine_.log(LogLevel::warning, cause.what());
  }
}

Lane& Node::add_lane(LanePolicy policy) {
  const std::scoped_lock lock(mutex_);
  Lane& lane =
      *lanes_.emplace_back(std::make_unique<Lane>(engine_, router_, address_, std::move(policy)));
  if (retired_) engine_.loop.post([this, &lane] { lane.set_retired(retired_); });
  return lane;
}

template <class Work>
void Node::submit_by(Route route, Work work) {
  if (route != Route::blocking) {
    (route == Route::shared ? main_ : renewal_)->submit(std::move(work));
    return;
  }
  const std::scoped_lock lock(mutex_);
  const auto free = std::ranges::find_if(blocking_, &Lane::idle);
  Lane* lane = free != blocking_.end() ? *free
               : closed_               ? main_
                                       : blocking_.emplace_back(&add_lane({}));
  lane->submit(std::move(work));
}

void Node::submit(Route route, std::span<const Ref<Call>> calls) { submit_by(route, calls); }

void Node::submit(Route route, Request request) { submit_by(route, std::move(request)); }

bool Node::run_directly(Call& call, Instant now) {
  return main_->idle() && main_->connected() && direct_->try_run(call, now);
}

std::vector<Lane*> Node::lanes() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Lane*> all;
  all.reserve(lanes_.size());
  for (const auto& lane : lanes_) all.push_back(lane.get());
  return all;
}

void Node::set_retired(bool retired) {
  if (retired_.exchange(retired) != retired) {
    for (Lane* lane : lanes()) lane->set_retired(retired);
    if (retired && direct_) direct_->drop();
  }
  main_->open();
}

void Node::report_trouble(const Error& cause) {
  for (Lane* lane : lanes()) lane->report_trouble(cause);
}

bool Node::drained() const { return main_->idle() && !(direct_ && direct_->busy()); }

void Node::close() {
  {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
  }
  for (Lane* lane : lanes()) lane->close();
  if (direct_) direct_->close();
}

}  // namespace redgrid::detail
