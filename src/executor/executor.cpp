#include "executor/executor.hpp"

#include <algorithm>
#include <charconv>
#include <set>
#include <utility>

#include "core/look_out.hpp"
#include "core/text.hpp"
#include "executor/server_meters.hpp"
#include "topology/announcements.hpp"

namespace redgrid::detail {

Executor::Executor(Engine& engine)
    : engine_(engine),
      topology_(Topology::make(engine, *this)),
      nowhere_(engine, *this, std::nullopt, {}),
      owners_(engine.config.mode == Mode::cluster ? slot_count : 1) {
  for (auto& owner : owners_) owner = &nowhere_;
}

std::future<void> Executor::connect() {
  auto contact = first_contact_.emplace().get_future();
  engine_.loop.post([this] { topology_->refresh(); });
  return contact;
}

// ---- Routing

Node& Executor::master_of(std::uint16_t slot) const noexcept {
  return *owners_[clustered() ? slot : 0].load(std::memory_order_acquire);
}

Node& Executor::node_for(const Call& call) const noexcept {
  Node& master = master_of(call.target().slot);
  const ReadFrom from = engine_.config.read_from;
  if (from == ReadFrom::master || call.command().effect != Effect::read || call.master_only) {
    return master;
  }
  return master.reader(from == ReadFrom::any);
}

void Executor::submit(Ref<Call> call) {
  Node& node = node_for(*call);
  const Route route = call->command().route;
  node.submit(route, std::move(call));
}

void Executor::submit(std::span<const Ref<Call>> calls) {
  const Route route = calls[0]->command().route;
  const std::uint16_t slot = calls[0]->target().slot;
  const auto in_slot = [slot](const auto& call) { return call->target().slot == slot; };
  if (!clustered() || std::ranges::all_of(calls, in_slot)) {
    master_of(slot).submit(route, calls);
    return;
  }
  // Each slot is looked up once, so that its calls stay in order even if it moves meanwhile.
  std::map<std::uint16_t, Node*> owners;
  std::map<Node*, std::vector<Ref<Call>>> runs;
  for (const auto& call : calls) {
    const std::uint16_t own = call->target().slot;
    runs[owners.try_emplace(own, &master_of(own)).first->second].push_back(call);
  }
  for (const auto& [node, run] : runs) node->submit(route, run);
}

void Executor::run(Call& call, Instant now, bool cancellable) {
  const unsigned counted = call.command().route == Route::shared ? 1 : 0;
  const std::size_t others = callers_.fetch_add(counted, std::memory_order_relaxed);
  const bool direct = others == 0 && counted == 1 && !cancellable && now < call.deadline;
  Node& node = node_for(call);
  if (!direct || !node.run_directly(call, now)) node.submit(call.command().route, Ref<Call>(&call));
  // By the time that a crowd has had its turns, a local server has answered. Letting it go first
  // costs half as much as sleeping and being woken.
  if (counted == 1 && others >= large_crowd && node.main().local()) step_aside(now);
  call.wait();
  callers_.fetch_sub(counted, std::memory_order_relaxed);
}

void Executor::overtake(Call& call, Receipt::Mode mode) {
  master_of(call.target().slot).submit(Route::shared, Request(Ref<Call>(&call), mode));
}

// Always to the master: a read comes here because its replica has failed it.
void Executor::reroute(Request request) {
  const Call& first = request.first();
  if (first.command().route == Route::pinned) {
    request.give_up(Errc::unreachable, "the server is no longer in use");
    return;
  }
  master_of(first.target().slot).submit(first.command().route, std::move(request));
}

void Executor::redirect(Request request, std::string_view reply, const Address& from) {
  // MOVED or ASK, the slot, host:port
  const std::string_view rest = reply.substr(reply.find(' ') + 1);
  const std::string_view place = rest.substr(rest.find(' ') + 1);
  const std::size_t colon = place.rfind(':');
  const auto address =
      announced_address(engine_.config, place.substr(0, colon), place.substr(colon + 1), from);
  std::size_t slot = slot_count;
  std::from_chars(rest.data(), rest.data() + rest.size(), slot);
  if (!clustered() || !address || slot >= slot_count) {
    request.give_up(Errc::server_error, "the server answered " + in_quotes(reply));
    return;
  }

  Node& node = node_at({*address});
  node.set_retired(false);
  request.asking = reply.starts_with("ASK");
  if (!request.asking && owners_[slot].exchange(&node) != &node) {
    layout_.reset();
    suspect_layout();
  }
  const Route route = request.route();
  node.submit(route, std::move(request));
}

// ---- Following the layout

void Executor::suspect_layout() {
  if (!closed_) topology_->refresh();
}

Node& Executor::node_at(const Endpoint& endpoint) {
  auto& node = nodes_[endpoint];
  if (!node) {
    node = std::make_unique<Node>(engine_, *this, endpoint, [this, endpoint](const Error* failure) {
      engine_.service<ServerMeters>().note_state(endpoint, failure);
      if (endpoint.role == Endpoint::Role::master) on_contact(failure);
    });
  }
  return *node;
}

void Executor::on_layout(const Layout& layout) {
  search_failure_logged_ = false;
  if (layout == layout_) return;
  layout_ = layout;
  engine_.service<ServerMeters>().note_layout(layout);
  sharded_channels_ = layout.sharded_channels;

  std::set<Node*> in_use;
  // A slot that nobody serves goes to any master, which refuses its calls until somebody does.
  std::vector<Node*> owners(owners_.size(), &node_at({layout.shards.front().master}));
  for (const Shard& shard : layout.shards) {
    Node& master = node_at({shard.master});
    if (in_use.insert(&master).second) {
      std::vector<Node*> readers = readers_of(shard);
      in_use.insert(readers.begin(), readers.end());
      master.set_replicas(std::move(readers), layout.lists_replicas
                                                  ? std::optional(!shard.replicas.empty())
                                                  : std::nullopt);
    }
    for (std::size_t slot = shard.first_slot; clustered() && slot <= shard.last_slot; ++slot) {
      owners[slot] = &master;
    }
  }
  // Open before they get calls, and retire once they get none.
  for (Node* node : in_use) node->set_retired(false);
  std::ranges::copy(owners, owners_.begin());
  nowhere_.set_retired(true);
  for (const auto& [endpoint, node] : nodes_) node->set_retired(!in_use.contains(node.get()));

  // A cluster is of use even while one of its masters is down.
  if (clustered()) on_contact(nullptr);
}

std::vector<Node*> Executor::readers_of(const Shard& shard) {
  std::vector<Node*> readers;
  if (engine_.config.read_from == ReadFrom::master) return readers;
  readers.reserve(shard.replicas.size());
  for (const Address& replica : shard.replicas) {
    readers.push_back(&node_at({replica, Endpoint::Role::replica}));
  }
  return readers;
}

void Executor::on_search_failed(const Error& cause) {
  nowhere_.report_trouble(cause);
  on_contact(&cause);
  if (!std::exchange(search_failure_logged_, true)) {
    engine_.log(LogLevel::warning, std::string("cannot find the master: ") + cause.what());
  }
}

void Executor::on_contact(const Error* failure) {
  if (!first_contact_) return;
  if (failure != nullptr) {
    first_contact_->set_exception(std::make_exception_ptr(Error(failure->errc(), failure->what())));
  } else {
    // Afterwards, when the lane that tells of it counts as connected.
    engine_.loop.post([contact = std::move(*first_contact_)]() mutable { contact.set_value(); });
  }
  first_contact_.reset();
}

// ---- Shutdown

void Executor::stop() {
  engine_.loop.post([this] {
    for (const auto& [endpoint, node] : nodes_) node->end_direct_waits();
  });
}

bool Executor::drained() const {
  return nowhere_.drained() &&
         std::ranges::all_of(nodes_, [](const auto& entry) { return entry.second->drained(); });
}

void Executor::close() {
  closed_ = true;
  topology_->close();
  nowhere_.close();
  for (const auto& [endpoint, node] : nodes_) node->close();
}

}  // namespace redgrid::detail
