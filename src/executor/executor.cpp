#include "executor/executor.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace redgrid::detail {

Executor::Executor(Engine& engine)
    : engine_(engine),
      topology_(Topology::make(engine, *this)),
      nowhere_(engine, *this, std::nullopt, {}),
      owners_(1) {
  for (auto& owner : owners_) owner = &nowhere_;
}

std::future<void> Executor::connect() {
  auto contact = first_contact_.emplace().get_future();
  engine_.loop.post([this] { topology_->refresh(); });
  return contact;
}

Node& Executor::master_of(std::uint16_t slot) const noexcept {
  return *owners_[clustered() ? slot : 0].load(std::memory_order_acquire);
}

void Executor::submit(Call& call) {
  const Ref<Call> one(&call);
  master_of(call.target().slot).submit(call.command().route, {&one, 1});
}

void Executor::submit(std::span<const Ref<Call>> calls) {
  master_of(calls[0]->target().slot).submit(calls[0]->command().route, calls);
}

bool Executor::run_directly(Call& call, Instant now) {
  return call.command().route == Route::shared &&
         master_of(call.target().slot).run_directly(call, now);
}

void Executor::overtake(Call& call, Receipt::Mode mode) {
  master_of(call.target().slot).submit(Route::shared, Request(Ref<Call>(&call), mode));
}

void Executor::reroute(Request request) {
  const Call& first = request.first();
  if (first.command().route == Route::pinned) {
    request.give_up(Errc::unreachable, "the server is no longer in use");
    return;
  }
  master_of(first.target().slot).submit(first.command().route, std::move(request));
}

void Executor::redirect(Request request, std::string_view /*reply*/, const Address& /*from*/) {
  request.give_up(Errc::invalid_config, "the server is part of a cluster");
}

void Executor::suspect_layout() {
  if (!closed_) topology_->refresh();
}

Node& Executor::node_at(const Address& address) {
  auto& node = nodes_[address];
  if (!node) {
    node = std::make_unique<Node>(engine_, *this, address,
                                  [this](const Error* failure) { on_node_state(failure); });
  }
  return *node;
}

void Executor::on_layout(const Layout& layout) {
  if (layout == layout_) return;
  layout_ = layout;
  sharded_channels_ = layout.sharded_channels;

  std::set<const Node*> in_use;
  for (const Shard& shard : layout.shards) {
    Node& master = node_at(shard.master);
    master.set_retired(false);
    in_use.insert(&master);
    owners_[0] = &master;
  }
  nowhere_.set_retired(true);
  for (const auto& [address, node] : nodes_) node->set_retired(!in_use.contains(node.get()));
}

void Executor::on_search_failed(const Error& cause) {
  nowhere_.report_trouble(cause);
  on_node_state(&cause);
}

void Executor::on_node_state(const Error* failure) {
  if (!first_contact_) return;
  if (failure != nullptr) {
    first_contact_->set_exception(std::make_exception_ptr(Error(failure->errc(), failure->what())));
  } else {
    first_contact_->set_value();
  }
  first_contact_.reset();
}

bool Executor::drained() const {
  return nowhere_.drained() &&
         std::ranges::all_of(nodes_, [](const auto& entry) { return entry.second->drained(); });
}

void Executor::close() {
  closed_ = true;
  topology_->close();
  nowhere_.close();
  for (const auto& [address, node] : nodes_) node->close();
}

}  // namespace redgrid::detail
