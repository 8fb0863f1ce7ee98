#include "topology/polled_topology.hpp"

#include <algorithm>
#include <utility>

#include "core/text.hpp"

namespace redgrid::detail {
namespace {

// However many calls suspect a change, the servers are asked no more often than this.
constexpr auto least_spacing = 50ms;
// A server that hangs holds up the search for its successor no longer than this.
constexpr auto head_start = 250ms;

}  // namespace

PolledTopology::PolledTopology(Engine& engine, Listener& listener, Endpoint::Role informants)
    : engine_(engine),
      listener_(listener),
      informant_role_(informants),
      timer_(engine.loop, [this] { begin_search(); }),
      overdue_(engine.loop, [this] { on_overdue(); }),
      informants_(engine.config.addresses) {}

void PolledTopology::refresh() {
  suspected_ = true;
  look_again();
}

void PolledTopology::look_again() {
  wanted_ = true;
  if (!searching_) timer_.fire_by(last_search_ + least_spacing);
}

void PolledTopology::close() {
  searching_ = true;  // for good
  timer_.cancel();
  overdue_.cancel();
  for (const auto& [address, probe] : probes_) probe->close();
}

void PolledTopology::begin_search() {
  searching_ = true;
  wanted_ = false;
  on_suspicion_ = std::exchange(suspected_, false);
  last_search_ = Clock::now();
  overdue_.fire_by(last_search_ + head_start);
  search();
}

void PolledTopology::end_search() {
  searching_ = false;
  overdue_.cancel();
  timer_.fire_by(deadline_after(engine_.config.scan_interval));
  if (wanted_) look_again();
}

void PolledTopology::found(const Layout& layout) {
  // If something is wrong and this informant knows of no change, the next one may.
  if (on_suspicion_ && layout == layout_) std::ranges::rotate(informants_, informants_.begin() + 1);
  layout_ = layout;
  at_a_loss_ = false;
  end_search();
  listener_.on_layout(layout);
}

void PolledTopology::failed(const Error& cause) {
  at_a_loss_ = on_suspicion_;
  end_search();
  timer_.fire_by(deadline_after(engine_.config.reconnect_delay.longest));
  listener_.on_search_failed(cause);
}

Probe& PolledTopology::probe_at(const Address& address) {
  auto& probe = probes_[address];
  if (!probe) probe = std::make_unique<Probe>(engine_, Endpoint{address, informant_role_});
  return *probe;
}

bool PolledTopology::awaits_answers() const {
  return std::ranges::any_of(probes_, [](auto& entry) { return entry.second->awaits_answers(); });
}

void PolledTopology::ask_in_turn(std::vector<Probe::Question> questions,
                                 Function<Layout(const Probe&, std::vector<Reply>&)> read) {
  // The configured addresses always stay: their names may come to stand for new servers.
  std::erase_if(informants_, [this](const Address& known) {
    return !std::ranges::contains(engine_.config.addresses, known) &&
           !std::ranges::contains(discovered_, known);
  });
  for (const Address& address : discovered_) {
    if (!std::ranges::contains(informants_, address)) informants_.push_back(address);
  }
  for (const auto& [address, probe] : probes_) {
    if (address != informants_.front()) probe->close();
  }
  std::erase_if(probes_, [this](const auto& entry) {
    return !std::ranges::contains(informants_, entry.first);
  });

  questions_ = std::move(questions);
  read_ = std::move(read);
  asked_ = 0;
  failure_.reset();
  ask_next();
}

void PolledTopology::on_overdue() { ask_next(); }

void PolledTopology::ask_next() {
  if (asked_ == informants_.size()) {
    if (!awaits_answers()) failed(failure_.value());
    return;
  }
  overdue_.fire_by(Clock::now() + head_start);
  Probe& probe = probe_at(informants_[asked_++]);
  probe.ask(questions_,
            [this, &probe](Probe::Answers answers) { on_answers(probe, std::move(answers)); });
}

void PolledTopology::on_answers(const Probe& probe, Probe::Answers answers) {
  Layout layout;
  try {
    layout = read_(probe, answers.value());
  } catch (const Error& error) {
    // A refusal says more than a server that is down.
    if (!failure_ || failure_->errc() == Errc::unreachable) {
      failure_ =
          answers ? Error(error.errc(), probe.address().to_string() + ": " + error.what()) : error;
    }
    ask_next();
    return;
  }
  for (const auto& [address, other] : probes_) {
    if (other->awaits_answers()) other->close();
  }
  std::ranges::rotate(informants_, std::ranges::find(informants_, probe.address()));
  found(layout);
}

Reply& accepted(Reply& reply) {
  if (!reply.is_error()) return reply;
  const bool denied = reply.error().starts_with("NOPERM");
  throw Error(denied ? Errc::permission_denied : Errc::unreachable,
              "it answered " + in_quotes(reply.error()));
}

}  // namespace redgrid::detail
