#pragma once

#include <string>
#include <vector>

#include <redgrid/result.hpp>

#include "connection/connection.hpp"

namespace redgrid::detail {

/// A connection for asking one server about the layout. It never retries: another server may know.
/// Must not be destroyed from its own callbacks.
class Probe final : Connection::Handler {
 public:
  using Answers = Result<std::vector<Reply>>;
  using Question = std::vector<std::string>;

  Probe(Engine& engine, Endpoint endpoint);

  /// Sends the questions together, in place of any earlier ones. `then` gets a reply for each,
  /// which may be an error reply, or else why the server did not answer in time.
  void ask(std::vector<Question> questions, Function<void(Answers)> then);
  /// Sends `subscribe`, unless it has, and calls `on_event` for every message until the connection
  /// ends.
  void listen(Question subscribe, Function<void()> on_event);
  void close();

  [[nodiscard]] bool awaits_answers() const noexcept { return static_cast<bool>(then_); }
  [[nodiscard]] const Address& address() const noexcept { return connection_.address(); }
  [[nodiscard]] const ServerInfo& server() const noexcept { return server_; }

 private:
  void send();

  void on_ready(const ServerInfo& server) override;
  void on_reply(Reply& reply) override;
  void on_written(std::size_t /*bytes*/) override { send(); }
  void on_name_moved() override;
  void on_closed(const Error& cause) override;

  Engine& engine_;
  Connection connection_;
  Timer timeout_;
  ServerInfo server_;
  WriteBuffer out_;
  std::size_t expected_ = 0;
  std::vector<Reply> replies_;
  Function<void(Answers)> then_;
  Function<void()> on_event_;
};

}  // namespace redgrid::detail
