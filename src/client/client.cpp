#include <memory>
#include <utility>

#include <redgrid/client.hpp>

#include "client/session.hpp"
#include "config/validate.hpp"
#include "connection/tls.hpp"
#include "core/target.hpp"
#include "executor/executor.hpp"

namespace redgrid {
namespace detail {

Session::Session(Config config) : engine_(std::make_shared<Engine>(std::move(config))) {
  engine_->loop.start(engine_);
}

Session::~Session() {
  if (EventLoop::current() == nullptr) {
    engine_->shutdown();
  } else {
    engine_->signals.post([engine = engine_] { engine->shutdown(); });
  }
}

namespace {

Binding connect(Config config) {
  validate(config);
  auto session = std::make_shared<Session>(std::move(config));
  Engine& engine = session->engine();
  engine.session = session;
  if (engine.config.tls) engine.service<Tls>();  // so that a bad file is an error now
  auto contact = engine.service<Executor>().connect();
  if (!engine.config.lazy_connect) contact.get();
  return {std::move(session), make_scope(engine, plain_command, {})};
}

}  // namespace

Binding::Binding(const Client& client) : Binding(client.binding()) {}

Binding::Binding(const Client& client, const Kind& kind, std::string_view name)
    : session(client.binding().session), scope(object_scope(session->engine(), kind, name)) {}

Codec default_codec(const Client& client) noexcept { return client.config().codec; }

}  // namespace detail

Client::Client() : Client(Config()) {}
Client::Client(std::string_view url) : Client(Config::from_url(url)) {}
Client::Client(Config config) : Commands(detail::connect(std::move(config)), {}) {}

const Config& Client::config() const noexcept { return binding().session->engine().config; }
const std::string& Client::id() const noexcept { return binding().session->engine().id; }
void Client::shutdown() const noexcept { binding().session->engine().shutdown(); }

}  // namespace redgrid
