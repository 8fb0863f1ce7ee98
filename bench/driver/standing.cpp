#include "standing.hpp"

#include <fmt/format.h>

namespace bench {
namespace {

constexpr double least_fair_share = 0.5;

}  // namespace

std::string speed(double ops_per_s) {
  if (ops_per_s >= 1e6) return fmt::format("{:.2f}M", ops_per_s / 1e6);
  return fmt::format("{:.1f}k", ops_per_s / 1e3);
}

const Result* Standing::of(const std::string& contender) const {
  const auto found = results_.find({row_.name, contender});
  return found == results_.end() ? nullptr : &found->second;
}

std::optional<double> Standing::ratio() const {
  const Result* ours = of("redgrid");
  const Result* peer = of(row_.peers.front());
  if (!ours || !peer) return std::nullopt;
  return ours->ops_per_s / peer->ops_per_s;
}

std::vector<std::string> Standing::faults() const {
  std::vector<std::string> found;
  for (const auto& contender : row_.contenders()) {
    const bool needed =
        contender == "redgrid" || contender == "redisson" || contender == row_.peers.front();
    if (needed && !of(contender)) found.push_back(contender + " missing");
  }
  const Result* ours = of("redgrid");
  if (!ours) return found;
  if (ratio().value_or(row_.target) < row_.target) found.emplace_back("too slow");
  if (ours->least_share.value_or(1) < least_fair_share) found.emplace_back("a client starves");
  if (const Result* redisson = of("redisson")) {
    if (ours->p99_us > redisson->p99_us) found.emplace_back("p99 above Redisson's");
    if (ours->server_us > redisson->server_us && !row_.pays_for_receipt) {
      found.emplace_back("server time above Redisson's");
    }
  }
  return found;
}

}  // namespace bench
