#include "collections/local_cache/own_writes.hpp"

#include <algorithm>
#include <iterator>

namespace redgrid::detail::local_cache {

void OwnWrites::add(const Hash& hash, std::uint64_t id, Write write) {
  if (writes_.size() > prune_at_ || Clock::now() >= prune_by_) prune(State::settled);
  writes_.insert_or_assign({hash, id}, std::move(write));
}

OwnWrites::State OwnWrites::state_of(const Hash& hash) {
  State worst = State::settled;
  for (const Hash& written : {whole_map, hash}) {
    auto next = writes_.lower_bound({written, 0});
    while (worst != State::running && next != writes_.end() && next->first.first == written) {
      const State state = state_of(next->second);
      worst = std::max(worst, state);
      next = state == State::settled ? writes_.erase(next) : std::next(next);
    }
  }
  return worst;
}

void OwnWrites::prune(State state) {
  std::erase_if(writes_, [state](const auto& entry) { return state_of(entry.second) <= state; });
  prune_at_ = 2 * writes_.size();
  prune_by_ = Clock::now() + 1s;
}

OwnWrites::State OwnWrites::state_of(const Write& write) {
  if (const Call* call = write.call.get()) {
    if (!call->done()) return State::running;
    if (call->error() || !write.spoke(call->reply)) return State::settled;
  }
  return Clock::now() < write.patience ? State::unheard : State::settled;
}

}  // namespace redgrid::detail::local_cache
