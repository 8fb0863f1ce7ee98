#include "services/strategic_round.hpp"

#include <algorithm>
#include <utility>

#include <redgrid/services/strategic_election.hpp>

#include "core/text.hpp"
#include "locks/lock_names.hpp"
#include "services/candidate_registry.hpp"
#include "services/election_round.lua.hpp"
#include "services/seat.hpp"

namespace redgrid::detail::election {
namespace {

constexpr Command round_state{
    .script = &lua::election_round, .effect = Effect::idempotent, .takes_publish_verb = true};

CallBuilder asking(const Scope& scope) {
  const Target& election = *scope.target;
  CallBuilder call(scope, round_state);
  call.key(lock::counter_of(election)).key(election.prefixed("redgrid_nominee"));
  call.key(registry_of(election));
  return call;
}

PendingCall proposing(const Scope& scope, const Bid& bid, const std::string& round,
                      const Ballot& ballot) {
  const std::string winner = (*bid.strategy)(ballot);
  if (std::ranges::count(ballot.candidates, winner, &Candidate::node_id) == 0) {
    throw scope.error(Errc::invalid_argument,
                      "the strategy chose " + in_quotes(winner) + ", which is not on the ballot");
  }
  return asking(scope)
      .arg(round)
      .arg(winner)
      .arg(bid.round.milliseconds().count())
      .arg(lock::channel_of(*scope.target).name)
      .build();
}

}  // namespace

Rules::Rules(const Client& client, ElectionStrategy chosen, Duration length, std::string_view node)
    : node_id(election::node_id(client, node)), round(length) {
  if (!chosen || round == Duration()) {
    throw Error(Errc::invalid_argument, "an election needs a strategy and a positive round length");
  }
  strategy = hold_user_code(engine_of(Binding(client).scope),
                            std::make_unique<ElectionStrategy>(std::move(chosen)));
}

Bid Rules::bid(ElectionOptions options, std::stop_token stop) const {
  // Keeping the seat for the whole round is what leaves no room for a second winner.
  options.min_lease = std::max(options.min_lease, round);
  Bid made(node_id, options, std::move(stop));
  made.strategy = strategy;
  made.round = round;
  return made;
}

Task<std::optional<Duration>> seek_nomination(Flow& flow, const Bid& bid) {
  // A proposal fails only if its winner has just gone, or a whole round has passed meanwhile.
  for (PendingCall question = asking(flow.scope()).build();;) {
    const Reply& state = co_await flow.send(question);
    const std::size_t size = state.elements().size();
    if (size == 2 && state[1].text() == bid.node_id) co_return std::nullopt;
    if (size <= 2) co_return Milliseconds(state[0].integer());

    const Ballot ballot{to_candidates(state[3]), to_time(state[2])};
    if (ballot.candidates.empty()) co_return Duration::forever();
    co_await flow.to_user_thread();
    flow.throw_if_interrupted();
    question = proposing(flow.scope(), bid, state[1].text(), ballot);
  }
}

}  // namespace redgrid::detail::election
