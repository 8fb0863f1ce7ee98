#include "connection/greeting.hpp"

#include <charconv>

#include <redgrid/error.hpp>

#include "connection/resp.hpp"
#include "core/text.hpp"

namespace redgrid::detail {
namespace {

// The server may echo a command's arguments, so only known texts are told apart and none is shown.
[[noreturn]] void refuse_login(std::string_view reply) {
  if (reply.starts_with("ERR max number of clients")) {
    throw Error(Errc::unreachable, "the server has too many clients");
  }
  throw Error(Errc::auth_failed,
              reply.contains("without any password configured")
                  ? "a password is set, but the server needs none; remove it"
                  : "the server refused the login; check the username and the password");
}

[[noreturn]] void refuse(std::string_view reply) {
  if (reply.starts_with("NOAUTH")) {
    throw Error(Errc::auth_failed, "the server needs a password; set one in the URL or Config");
  }
  if (reply.starts_with("NOPERM")) throw Error(Errc::permission_denied, in_quotes(reply));
  if (reply.starts_with("ERR DB index") || reply.starts_with("ERR SELECT is not allowed")) {
    throw Error(Errc::invalid_config, "the server has no such database: " + in_quotes(reply));
  }
  if (reply.starts_with("ERR unknown command")) {
    throw Error(Errc::invalid_config, "the server is too old; Redis 6.2 or later is needed");
  }
  throw Error(Errc::unreachable, "the server answered " + in_quotes(reply));
}

}  // namespace

Greeting::Greeting(const Config& config, Endpoint::Role role, const Credentials& login,
                   WriteBuffer& out) {
  if (!login.username.empty()) {
    resp::command(out, {"AUTH", login.username, login.password.reveal()});
    steps_.push_back(Step::auth);
  } else if (!login.password.empty()) {
    resp::command(out, {"AUTH", login.password.reveal()});
    steps_.push_back(Step::auth);
  }
  // No ACL can deny HELLO, and it is answered even while the server loads or runs a script.
  if (config.client_name.empty()) {
    resp::command(out, {"HELLO", "2"});
  } else {
    resp::command(out, {"HELLO", "2", "SETNAME", config.client_name});
  }
  steps_.push_back(Step::hello);
  if (config.database != 0 && role != Endpoint::Role::sentinel) {
    resp::command(out, {"SELECT", std::to_string(config.database)});
    steps_.push_back(Step::setup);
  }
  if (role == Endpoint::Role::replica && config.mode == Mode::cluster) {
    resp::command(out, {"READONLY"});
    steps_.push_back(Step::setup);
  }
}

bool Greeting::accept(const Reply& reply) {
  const Step step = steps_.at(answered_++);
  if (reply.is_error()) step == Step::auth ? refuse_login(reply.error()) : refuse(reply.error());
  if (step == Step::hello) server_ = read_hello(reply);
  return answered_ == steps_.size();
}

ServerInfo read_hello(const Reply& reply) {
  ServerInfo server;
  for (std::size_t i = 0; i + 1 < reply.elements().size(); i += 2) {
    const std::string& field = reply[i].text();
    if (field == "role") {
      server.master = reply[i + 1].text() == "master";
    } else if (field == "mode") {
      server.clustered = reply[i + 1].text() == "cluster";
      server.sentinel = reply[i + 1].text() == "sentinel";
    } else if (field == "version") {
      const std::string& version = reply[i + 1].text();
      std::from_chars(version.data(), version.data() + version.size(), server.major_version);
    }
  }
  return server;
}

}  // namespace redgrid::detail
