#include <cstdlib>
#include <fstream>
#include <mutex>
#include <optional>
#include <sstream>

#include <fmt/format.h>

#include <redgrid/testing/certificates.hpp>
#include <redgrid/testing/process.hpp>
#include <redgrid/testing/redis_server.hpp>

#include "fixture_user.hpp"
#include "os/port_reservation.hpp"
#include "os/temp_directory.hpp"

namespace redgrid::testing {
namespace {

using detail::fixture_password;
using detail::fixture_user;

constexpr std::chrono::seconds start_timeout(30);

std::string server_program() {
  const char* chosen = std::getenv("REDGRID_TEST_SERVER");
  return chosen != nullptr && *chosen != '\0' ? chosen : "redis-server";
}

void write_port(std::ostream& config, std::uint16_t port, Tls tls) {
  if (tls == Tls::off) {
    config << "port " << port << '\n';
    return;
  }
  const Certificates& certificates = Certificates::shared();
  const Identity identity =
      tls == Tls::other_host ? certificates.other_host() : certificates.server();
  config << "port 0\n"
         << "tls-port " << port << '\n'
         << "tls-ca-cert-file " << certificates.authority() << '\n'
         << "tls-cert-file " << identity.certificate << '\n'
         << "tls-key-file " << identity.key << '\n'
         << "tls-auth-clients " << (tls == Tls::mutual ? "yes" : "no") << '\n'
         << "tls-replication yes\n"
         << "tls-cluster yes\n";
}

void write_mode(std::ostream& config, ServerMode mode, std::uint16_t port) {
  if (mode == ServerMode::sentinel) {
    config << "sentinel announce-ip " << detail::loopback << '\n'
           << "sentinel sentinel-user " << fixture_user << '\n'
           << "sentinel sentinel-pass " << fixture_password << '\n';
    return;
  }
  config << "save \"\"\n"
         << "masteruser " << fixture_user << '\n'
         << "masterauth " << fixture_password << '\n'
         << "repl-diskless-sync no\n";
  if (RedisServer::major_version() >= 7) config << "enable-debug-command local\n";
  if (mode == ServerMode::cluster) {
    config << "cluster-enabled yes\n"
           << "cluster-announce-ip " << detail::loopback
           << '\n'
           // Or a TLS node would tell its Unix socket's clients that every port is 0.
           << "cluster-announce-port " << port << '\n';
  }
}

}  // namespace

struct RedisServer::State {
  explicit State(const ServerOptions& options)
      : tls(options.tls), mode(options.mode), reservation(mode == ServerMode::cluster) {}

  [[nodiscard]] bool up() const { return process && process->running(); }

  Process& live_process() {
    if (!process || !process->running()) throw std::logic_error("the server is down");
    return *process;
  }

  const Tls tls;
  const ServerMode mode;
  const detail::PortReservation reservation;
  const detail::TempDirectory directory;
  const std::filesystem::path config_path = directory.path() / "redis.conf";
  const std::filesystem::path log_path = directory.path() / "redis.log";

  std::mutex process_mutex;
  std::optional<Process> process;
  bool paused = false;

  // Apart from the other, so that a command stuck on a paused server does not block resume().
  std::mutex connection_mutex;
  std::optional<RedisConnection> connection;
};

RedisServer::RedisServer(const ServerOptions& options) : state_(std::make_unique<State>(options)) {
  std::ostringstream config;
  config << "bind " << detail::loopback << '\n'
         << "dir " << state_->directory.path() << '\n'
         << "unixsocket " << socket_path() << '\n'
         << "user " << fixture_user << " on >" << fixture_password << " ~* &* +@all\n";
  write_port(config, port(), options.tls);
  write_mode(config, options.mode, port());
  for (const std::string& line : options.config) config << line << '\n';
  configure(config.str());
  if (options.start) start();
}

RedisServer::RedisServer(RedisServer&&) noexcept = default;
RedisServer& RedisServer::operator=(RedisServer&&) noexcept = default;
RedisServer::~RedisServer() = default;

int RedisServer::major_version() {
  static const int version = [] {
    Process process({server_program(), "--version"}, {.piped = true});
    const std::string banner = process.read_line(start_timeout).value_or("");
    const std::size_t at = banner.find("v=");
    if (at == std::string::npos) {
      throw std::runtime_error(server_program() + " is not a Redis or Valkey server");
    }
    return std::stoi(banner.substr(at + 2));
  }();
  return version;
}

std::string RedisServer::url() const {
  return (state_->tls == Tls::off ? "redis://" : "rediss://") + address();
}

std::string RedisServer::address() const { return detail::loopback_address(port()); }

std::uint16_t RedisServer::port() const { return state_->reservation.port(); }

std::filesystem::path RedisServer::socket_path() const {
  return state_->directory.path() / "redis.sock";
}

pid_t RedisServer::pid() const {
  const std::scoped_lock lock(state_->process_mutex);
  return state_->live_process().pid();
}

bool RedisServer::running() const {
  const std::scoped_lock lock(state_->process_mutex);
  return state_->up() && !state_->paused;
}

std::string RedisServer::log() const {
  std::ostringstream text;
  text << std::ifstream(state_->log_path).rdbuf();
  return text.str();
}

void RedisServer::configure(std::string_view line) {
  std::ofstream config(state_->config_path, std::ios::app);
  if (!(config << line << std::endl)) {
    throw std::runtime_error("cannot write " + state_->config_path.native());
  }
}

void RedisServer::start() {
  const std::scoped_lock lock(state_->process_mutex);
  if (state_->up()) return;
  state_->paused = false;

  std::vector<std::string> argv{server_program(), state_->config_path};
  if (state_->mode == ServerMode::sentinel) argv.emplace_back("--sentinel");
  const auto serves = [this] {
    try {
      const Reply reply = connect().command({"PING"});
      return !reply.is_error() || !reply.error().starts_with("LOADING");
    } catch (const ConnectionError&) {
      return false;
    }
  };
  state_->reservation.lend([&] {
    state_->process.emplace(argv, ProcessOptions{.log = state_->log_path});
    if (!eventually([&] { return serves() || !state_->up(); }, start_timeout)) {
      state_->process.reset();
    }
  });
  if (!state_->up()) {
    throw std::runtime_error(fmt::format("{} did not start:\n{}", argv[0], log()));
  }
}

void RedisServer::kill() {
  const std::scoped_lock lock(state_->process_mutex);
  state_->process.reset();
}

void RedisServer::restart() {
  kill();
  start();
}

void RedisServer::pause() {
  const std::scoped_lock lock(state_->process_mutex);
  state_->live_process().pause();
  state_->paused = true;
}

void RedisServer::resume() {
  const std::scoped_lock lock(state_->process_mutex);
  state_->live_process().resume();
  state_->paused = false;
}

Reply RedisServer::command(const std::vector<std::string>& arguments) {
  const std::scoped_lock lock(state_->connection_mutex);
  std::optional<RedisConnection>& connection = state_->connection;
  if (!connection || connection->closed()) connection = connect();
  return connection->command(arguments);
}

std::string RedisServer::info(std::string_view field) {
  const std::string text = command({"INFO", "everything"}).text();
  const std::string label = fmt::format("\n{}:", field);
  const std::size_t at = text.find(label);
  if (at == std::string::npos) return {};
  const std::size_t value = at + label.size();
  return text.substr(value, text.find('\r', value) - value);
}

RedisConnection RedisServer::connect() const {
  RedisConnection connection(socket_path());
  connection.command({"AUTH", fixture_user, fixture_password}).check();
  return connection;
}

}  // namespace redgrid::testing
