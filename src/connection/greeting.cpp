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
              reply.find("without any password configured") != std::string_view::npos
                  ? "a password is set, but the server needs none; remove it"
                  : "the server refused the login; check the username and the password");
}

[[noreturn]] void refuse(std::string_view reply) {
  if (reply.starts_with("NOAUTH")) {
    throw Error(Errc::auth_failed, "the server needs a password; set one in the URL or Config");
  }
  if (reply.starts_with("NOPERM")) throw Error(Errc::permission_denied, quoted(reply));
  if (reply.starts_with("ERR DB index") || reply.starts_with("ERR SELECT is not allowed")) {
    throw Error(Errc::invalid_config, "the server has no such database: " + quoted(reply));
  }
  if (reply.starts_with("ERR unknown command")) {
    throw Error(Errc::invalid_config, "the server is too old; Redis 6.2 or later is needed");
  }
  throw Error(Errc::unreachable, "the server answered " + quoted(reply));
}

}  // namespace

Greeting::Greeting(const Config& config, WriteBuffer& out) {
  if (!config.username.empty()) {
    resp::command(out, {"AUTH", config.username, config.password.reveal()});
    steps_.push_back(Step::auth);
  } else if (!config.password.empty()) {
    resp::command(out, {"AUTH", config.password.reveal()});
    steps_.push_back(Step::auth);
  }
  // No ACL can deny HELLO, and it is answered even while the server loads or runs a script.
  if (config.client_name.empty()) {
    resp::command(out, {"HELLO", "2"});
  } else {
    resp::command(out, {"HELLO", "2", "SETNAME", config.client_name});
  }
  steps_.push_back(Step::hello);
  if (config.database != 0) {
    resp::command(out, {"SELECT", std::to_string(config.database)});
    steps_.push_back(Step::select);
  }
}

bool Greeting::accept(const Reply& reply) {
  const Step step = steps_.at(answered_++);
  if (reply.is_error()) step == Step::auth ? refuse_login(reply.error()) : refuse(reply.error());
  if (step == Step::hello) read_hello(reply);
  return answered_ == steps_.size();
}

void Greeting::read_hello(const Reply& reply) {
  for (std::size_t i = 0; i + 1 < reply.elements().size(); i += 2) {
    const std::string& field = reply[i].text();
    if (field == "role") server_.master = reply[i + 1].text() == "master";
    if (field == "mode") server_.clustered = reply[i + 1].text() == "cluster";
    if (field == "version") {
      const std::string& version = reply[i + 1].text();
      std::from_chars(version.data(), version.data() + version.size(), server_.major_version);
    }
  }
}

}  // namespace redgrid::detail
