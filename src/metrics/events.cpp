#include <cstddef>
#include <functional>
#include <memory>
#include <utility>

#include <fmt/format.h>

#include <redgrid/detail/handle.hpp>
#include <redgrid/events.hpp>

#include "coordination/callback_gate.hpp"
#include "executor/command_meters.hpp"
#include "executor/server_meters.hpp"

namespace redgrid {
namespace detail {
namespace {

constexpr std::size_t max_events = 50'000;
constexpr std::size_t max_key_bytes = 16'000'000;

template <class Event>
using Listener = std::function<void(const Event&)>;

/// Takes one listener's events from wherever they happen to its callback.
template <class Event>
class EventBox final : public Mailbox<Event> {
 public:
  EventBox(const Scope& client, Listener<Event> listener, ErrorHandler on_error)
      : Mailbox<Event>(engine_of(client).callbacks, max_events, max_key_bytes),
        gate(client, std::move(listener), std::move(on_error)) {}

  CallbackGate<Listener<Event>> gate;

 private:
  void receive(Event& event) noexcept override { gate.call(event); }

  void overflowed(std::size_t dropped) noexcept override {
    gate.report({Errc::backlog_full,
                 fmt::format("{} events were dropped, because the listener is too slow", dropped)});
  }
};

template <class Event>
class EventFeed final : public Feed {
 public:
  EventFeed(Engine& engine, Audience<Event>& audience, std::shared_ptr<EventBox<Event>> box)
      : engine_(engine), audience_(audience), box_(std::move(box)) {}

  ~EventFeed() override {
    if (engine_.forked()) return;
    audience_.remove(box_);
    box_->gate.close();
  }

 private:
  Engine& engine_;
  Audience<Event>& audience_;
  std::shared_ptr<EventBox<Event>> box_;
};

/// `join` makes the listener's mailbox a member of `audience`.
template <class Event>
Subscription subscribe(const Binding& client, Audience<Event>& audience, Listener<Event> listener,
                       ErrorHandler on_error, auto join) {
  Engine& engine = engine_of(client.scope);
  if (const auto refusal = engine.refusal()) {
    throw client.scope.error(*refusal, explain_refusal(*refusal));
  }
  if (!listener) throw client.scope.error(Errc::invalid_argument, "the listener is empty");
  const auto box =
      std::make_shared<EventBox<Event>>(client.scope, std::move(listener), std::move(on_error));
  Subscription subscription(std::make_unique<EventFeed<Event>>(engine, audience, box),
                            client.session);
  join(box);
  return subscription;
}

}  // namespace
}  // namespace detail

Subscription observe_commands(const Client& client,
                              std::function<void(const CommandEvent&)> observer,
                              ErrorHandler on_error) {
  const detail::Binding binding(client);
  auto& observers = detail::engine_of(binding.scope).service<detail::CommandMeters>().observers;
  return detail::subscribe(binding, observers, std::move(observer), std::move(on_error),
                           [&observers](const auto& box) { observers.add(box); });
}

Subscription observe_connections(const Client& client,
                                 std::function<void(const ConnectionEvent&)> listener,
                                 ErrorHandler on_error) {
  const detail::Binding binding(client);
  auto& servers = detail::engine_of(binding.scope).service<detail::ServerMeters>();
  return detail::subscribe(binding, servers.listeners, std::move(listener), std::move(on_error),
                           [&servers](const auto& box) { servers.welcome(box); });
}

}  // namespace redgrid
