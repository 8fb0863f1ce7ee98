#include "executor/node.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "executor/argument_limit.hpp"
#include "executor/server_meters.hpp"

namespace redgrid::detail {

Node::Node(Engine& engine, Router& router, std::optional<Endpoint> endpoint,
           Function<void(const Error*)> on_state)
    : engine_(engine),
      router_(router),
      endpoint_(std::move(endpoint)),
      on_state_(std::move(on_state)),
      farewell_timer_(engine.loop, [this] { direct_->drop(); }),
      gate_(engine),
      main_(&add_lane({
          .in_use = [this] { return !retired_; },
          .on_ready = [this](const ServerInfo& server) { on_main_ready(server); },
          .on_closed = [this](const Error& cause) { on_main_closed(cause); },
      })),
      renewal_(&add_lane(gate_.policy())) {
  gate_.attach(*renewal_, add_lane({}));
  engine.service<ServerMeters>().add(*this, endpoint_);
  if (!endpoint_ || engine.config.tls) return;
  direct_.emplace(engine, router, *endpoint_);
  direct_wait_.emplace(engine, router, *endpoint_);
}

void Node::on_main_ready(const ServerInfo& server) {
  // A cluster's replica redirects by itself, and a fixed address has no alternative.
  const Mode mode = engine_.config.mode;
  if (!server.master && endpoint_->role == Endpoint::Role::master &&
      (mode == Mode::sentinel || mode == Mode::replicated)) {
    throw Error(Errc::unreachable, "it is no longer the master");
  }
  engine_.service<ArgumentLimit>().note(server.major_version);
  if (std::exchange(outage_logged_, false)) {
    engine_.log(LogLevel::info, "connected to " + endpoint_->address.to_string());
  }
  on_state_(nullptr);
}

void Node::on_main_closed(const Error& cause) {
  leave_direct_lines();
  on_state_(&cause);
  if (!retired_ && !std::exchange(outage_logged_, true)) {
    engine_.log(LogLevel::warning, cause.what());
  }
}

// A call is heard out. A wait may be long, and is safe to send again.
void Node::leave_direct_lines() {
  if (!direct_) return;
  direct_->withdraw();
  direct_wait_->drop();
}

Lane& Node::add_lane(LanePolicy policy) {
  const std::scoped_lock lock(mutex_);
  Lane& lane =
      *lanes_.emplace_back(std::make_unique<Lane>(engine_, router_, endpoint_, std::move(policy)));
  if (retired_) engine_.loop.post([this, &lane] { lane.set_retired(retired_); });
  return lane;
}

template <class Work>
void Node::submit_by(Route route, Work&& work) {
  if (route != Route::blocking) {
    (route == Route::shared ? main_ : renewal_)->submit(std::forward<Work>(work));
    return;
  }
  const std::scoped_lock lock(mutex_);
  const auto free = std::ranges::find_if(blocking_, &Lane::idle);
  Lane* lane = free != blocking_.end() ? *free
               : closed_               ? main_
                                       : blocking_.emplace_back(&add_lane({}));
  lane->submit(std::forward<Work>(work));
}

void Node::submit(Route route, Ref<Call> call) { submit_by(route, std::move(call)); }

void Node::submit(Route route, std::span<const Ref<Call>> calls) { submit_by(route, calls); }

void Node::submit(Route route, Request request) { submit_by(route, std::move(request)); }

bool Node::run_directly(Call& call, Instant now) {
  return direct_ && main_->idle() && main_->connected() && direct_->try_run(std::array{&call}, now);
}

bool Node::wait_directly(Call& block, Call& behind) {
  return direct_wait_ && !retired_ &&
         direct_wait_->try_run(std::array{&block, &behind}, Clock::now());
}

void Node::end_direct_waits() {
  if (direct_wait_) direct_wait_->close();
}

Node& Node::reader(bool master_takes_turns) noexcept {
  const std::vector<Node*>& replicas = *readers_;
  const std::size_t turns = replicas.size() + (master_takes_turns ? 1 : 0);
  // Several reads in a row go to one server, so that they can merge.
  const std::size_t first = reads_.fetch_add(1, std::memory_order_relaxed) / 32;
  for (std::size_t i = 0; i < turns; ++i) {
    const std::size_t turn = (first + i) % turns;
    Node& node = turn < replicas.size() ? *replicas[turn] : *this;
    if (node.main_->connected()) return node;
  }
  return *this;
}

void Node::set_replicas(std::vector<Node*> readers, std::optional<bool> listed) {
  readers_ = &*reader_lists_.insert(std::move(readers)).first;
  gate_.set_listed_replicas(listed);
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
    if (retired && direct_) {
      leave_direct_lines();
      farewell_timer_.fire_by(Clock::now() + farewell);
    } else {
      farewell_timer_.cancel();
    }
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
  gate_.close();
  farewell_timer_.cancel();
  if (direct_) direct_->close();
  end_direct_waits();
}

}  // namespace redgrid::detail
