#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include <redgrid/error.hpp>
#include <redgrid/services/election_strategies.hpp>

namespace redgrid {
namespace {

using Span = Candidate::Time::duration;

constexpr double full_marks = 100;

double share(Span part, Span whole) {
  return full_marks * static_cast<double>(part.count()) / static_cast<double>(whole.count());
}

void require(bool holds, const char* rule) {
  if (!holds) throw Error(Errc::invalid_argument, rule);
}

}  // namespace

ElectionStrategy strategy::fifo() {
  return [](const Ballot& ballot) { return ballot.candidates.at(0).node_id; };
}

ElectionStrategy strategy::random(std::optional<std::uint64_t> seed) {
  return [seed = seed ? *seed : std::random_device()()](const Ballot& ballot) {
    // The time goes in too, or one seed would elect one node for ever.
    std::mt19937_64 draw(seed ^ static_cast<std::uint64_t>(ballot.now.time_since_epoch().count()));
    std::uniform_int_distribution<std::size_t> place(0, ballot.candidates.size() - 1);
    return ballot.candidates.at(place(draw)).node_id;
  };
}

ElectionStrategy strategy::scored(CandidateScorer scorer) {
  require(scorer != nullptr, "a scored strategy needs a scorer");
  return [scorer = std::move(scorer)](const Ballot& ballot) {
    const Candidate* winner = &ballot.candidates.at(0);
    double best = -std::numeric_limits<double>::infinity();
    for (const Candidate& candidate : ballot.candidates) {
      if (const double score = scorer(candidate, ballot); score > best) {
        best = score;
        winner = &candidate;
      }
    }
    return winner->node_id;
  };
}

CandidateScorer scorer::idle_time() {
  return [](const Candidate& candidate, const Ballot& ballot) {
    const auto idle = [&](const Candidate& c) {
      return std::max(Span(), ballot.now - c.last_completed_at.value_or(c.registered_at));
    };
    Span longest{};
    for (const Candidate& other : ballot.candidates) longest = std::max(longest, idle(other));
    return longest == Span() ? 0 : share(idle(candidate), longest);
  };
}

CandidateScorer scorer::success_rate() {
  return [](const Candidate& candidate, const Ballot&) {
    const auto runs = static_cast<double>(candidate.successes + candidate.failures);
    return runs == 0 ? 0 : full_marks * static_cast<double>(candidate.successes) / runs;
  };
}

CandidateScorer scorer::recent_success() {
  return [](const Candidate& candidate, const Ballot& ballot) {
    const auto& completed = candidate.last_completed_at;
    if (candidate.successes == 0 || !completed || candidate.last_started_at > completed) return 0.0;
    Candidate::Time oldest = *completed;
    Candidate::Time newest = *completed;
    for (const Candidate& other : ballot.candidates) {
      if (other.successes == 0 || !other.last_completed_at) continue;
      oldest = std::min(oldest, *other.last_completed_at);
      newest = std::max(newest, *other.last_completed_at);
    }
    return oldest == newest ? full_marks : share(*completed - oldest, newest - oldest);
  };
}

CandidateScorer scorer::weighted(std::vector<std::pair<CandidateScorer, double>> parts) {
  require(!parts.empty(), "a weighted scorer needs at least one part");
  for (const auto& [part, weight] : parts) {
    require(part && std::isfinite(weight) && weight > 0,
            "each part of a weighted scorer needs a scorer and a positive weight");
  }
  return [parts = std::move(parts)](const Candidate& candidate, const Ballot& ballot) {
    double sum = 0;
    for (const auto& [part, weight] : parts) sum += weight * part(candidate, ballot);
    return sum;
  };
}

}  // namespace redgrid
