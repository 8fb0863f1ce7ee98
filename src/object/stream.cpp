#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include <redgrid/stream.hpp>

#include "core/operation.hpp"

namespace redgrid::detail {

struct OpenWaits::State {
  std::mutex mutex;
  std::vector<Ref<Operation>> waits;
  std::size_t prune_at = 0;
};

OpenWaits::OpenWaits() : state_(std::make_unique<State>()) {}

OpenWaits::~OpenWaits() {
  for (const Ref<Operation>& wait : state_->waits) {
    if (!wait->done() && !wait->engine().forked()) wait->cancel();
  }
}

void OpenWaits::add(const AnyPending& wait) {
  if (wait.done()) return;
  const std::scoped_lock lock(state_->mutex);
  // The more there are, the less often they are walked.
  if (state_->waits.size() >= state_->prune_at) {
    std::erase_if(state_->waits, [](const Ref<Operation>& each) { return each->done(); });
    state_->prune_at = 2 * state_->waits.size();
  }
  state_->waits.emplace_back(&wait.operation());
}

}  // namespace redgrid::detail
