#include <utility>
#include <vector>

#include <redgrid/batch.hpp>
#include <redgrid/client.hpp>

#include "executor/batch_run.hpp"

namespace redgrid {

struct Batch::State {
  detail::Binding binding;
  BatchMode mode;
  std::vector<detail::Ref<detail::Call>> calls;

  auto run() {
    return detail::batch_run(binding.scope, std::exchange(calls, {}), mode == BatchMode::atomic);
  }
};

Batch::Batch(const Client& client, BatchMode mode)
    : state_(std::make_unique<State>(State{detail::Binding(client), mode, {}})) {}

Batch::~Batch() { discard(); }

void Batch::add(const detail::PendingCall& pending) {
  detail::Call& call = pending.call();
  if (&call.engine() != &detail::engine_of(state_->binding.scope)) {
    throw call.scope().error(Errc::invalid_argument, "the batch belongs to another client");
  }
  if (call.command().route != detail::Route::shared) {
    throw call.scope().error(Errc::invalid_argument, "a blocking command cannot join a batch");
  }
  call.hold_back();
  state_->calls.push_back(call.share());
}

void Batch::execute() { view::Blocking().deliver(state_->run(), detail::decode::nothing); }

Future<void> Batch::execute_async() {
  return view::Async().deliver(state_->run(), detail::decode::nothing);
}

void Batch::discard() noexcept {
  for (const auto& call : std::exchange(state_->calls, {})) {
    call->fail(Errc::cancelled, "its batch was discarded");
  }
}

std::size_t Batch::size() const noexcept { return state_->calls.size(); }

}  // namespace redgrid
