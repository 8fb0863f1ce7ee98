// Unlike the fixtures of `redgrid::testing`, this needs a client's insides, so it is in the
// library.

#include <memory>
#include <thread>
#include <vector>

#include <redgrid/detail/handle.hpp>
#include <redgrid/testing/lose_holds.hpp>

#include "coordination/watchdog.hpp"

namespace redgrid::testing {
namespace {

std::size_t lose_if(const detail::Scope& client, auto chosen) {
  detail::Engine& engine = detail::engine_of(client);
  if (engine.refusal()) return 0;
  auto holds = engine.service<detail::Watchdog>().holds();
  std::erase_if(holds, [&](const auto& hold) { return !chosen(*hold->scope().target); });
  // All end before any is freed, so that none is believed good beside its successor.
  std::erase_if(holds, [](const auto& hold) { return !hold->lose(); });
  for (const auto& hold : holds) hold->free_lost();
  for (const auto& hold : holds) {
    while (!hold->stop_token().stop_requested()) std::this_thread::yield();
  }
  return holds.size();
}

}  // namespace

std::size_t lose_holds(const Client& client, std::string_view name) {
  const detail::Scope object = detail::Binding(client, detail::plain_command, name).scope;
  return lose_if(object,
                 [&](const detail::Target& held) { return held.key == object.target->key; });
}

std::size_t lose_holds(const Client& client) {
  return lose_if(detail::Binding(client).scope, [](const detail::Target&) { return true; });
}

}  // namespace redgrid::testing
