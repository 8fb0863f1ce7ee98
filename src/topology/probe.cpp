#include "topology/probe.hpp"

#include <utility>

#include "connection/resp.hpp"

namespace redgrid::detail {

Probe::Probe(Engine& engine, Endpoint endpoint)
    : engine_(engine),
      connection_(engine, std::move(endpoint), *this),
      timeout_(engine.loop,
               [this] { connection_.fail(Error(Errc::unreachable, "no answer in time")); }) {}

void Probe::ask(std::vector<Question> questions, Function<void(Answers)> then) {
  if (then_) close();
  then_ = std::move(then);
  expected_ = questions.size();
  for (const Question& question : questions) {
    resp::begin_command(out_, question.size());
    for (const std::string& word : question) resp::bulk(out_, word);
  }
  const Config& config = engine_.config;
  timeout_.fire_by(deadline_after(connection_.ready() ? config.timeout : config.connect_timeout));
  connection_.open_now();
  send();
}

void Probe::listen(Question subscribe, Function<void()> on_event) {
  if (on_event_) return;
  ask({std::move(subscribe)}, [this](const Answers& answers) {
    if (!answers || (*answers)[0].is_error()) return;
    on_event_();  // for what happened before the subscription
  });
  on_event_ = std::move(on_event);
}

void Probe::close() {
  connection_.close();
  timeout_.cancel();
  out_.clear();
  replies_.clear();
  then_ = {};
  on_event_ = {};
}

void Probe::send() {
  if (out_.size() > 0 && connection_.writable()) connection_.write(out_);
}

void Probe::on_ready(const ServerInfo& server) {
  server_ = server;
  send();
}

void Probe::on_reply(Reply& reply) {
  if (!then_) {
    if (on_event_) on_event_();
    return;
  }
  replies_.push_back(std::move(reply));
  if (replies_.size() < expected_) return;
  timeout_.cancel();
  std::exchange(then_, {})(std::exchange(replies_, {}));
}

void Probe::on_name_moved() {
  connection_.fail(Error(Errc::unreachable, "its name now stands for another address"));
}

void Probe::on_closed(const Error& cause) {
  auto then = std::move(then_);
  close();
  if (then) then(cause);
}

}  // namespace redgrid::detail
