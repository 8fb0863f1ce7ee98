#include "faults/fault_test.hpp"

#include <array>
#include <iostream>
#include <stdexcept>

namespace redgrid::test {

std::string word(std::string_view text) { return "\r\n" + std::string(text) + "\r\n"; }

void PrintTo(Path path, std::ostream* out) {
  constexpr std::array names{"direct", "shared", "pipelined_batch", "atomic_batch"};
  *out << names.at(static_cast<std::size_t>(path));
}

FaultTest::FaultTest() : proxy(server.port()), config(Config::from_url(proxy.url())) {
  config.timeout = ample;
  config.recheck_interval = 1h;
  config.reconnect_delay = {5ms, 20ms};
  config.log_sink = log.sink();
  config.log_level = LogLevel::debug;
}

FaultTest::~FaultTest() {
  if (HasFailure()) std::cout << log.text();
}

Client FaultTest::connect() const {
  Client client(config);
  const auto patient = client.with_timeout(ample);
  const bool open = eventually([&] {
    const std::int64_t shared = patient.async().command("CLIENT", "ID").get().integer();
    return patient.command("CLIENT", "ID").integer() != shared;
  });
  if (!open) throw std::runtime_error("no blocking call got a connection of its own");
  return client;
}

Client FaultTest::bystander() const {
  Config own = Config::from_url(server.url());
  own.timeout = ample;
  own.log_sink = nullptr;
  return Client(own);
}

testing::Process FaultTest::launch(std::string_view program, Strings arguments) const {
  arguments.insert(arguments.begin(),
                   {PROGRAM_FOLDER "/faults_" + std::string(program), server.url()});
  return testing::Process(std::move(arguments), {.piped = true});
}

void FaultTest::take_down() {
  const std::size_t logged = log.text().size();
  server.kill();
  if (!eventually([&] { return log.text().find("lost the conn", logged) != std::string::npos; })) {
    throw std::runtime_error("no client noticed that the server is down");
  }
}

bool FaultTest::exists(const std::string& key) {
  return server.command({"EXISTS", key}).integer() == 1;
}

std::int64_t FaultTest::time_to_live(const std::string& key) {
  return server.command({"PTTL", key}).integer();
}

Strings FaultTest::list(const std::string& key) {
  return server.command({"LRANGE", key, "0", "-1"}).texts();
}

Strings FaultTest::keys(const std::string& pattern) {
  return server.command({"KEYS", pattern}).texts();
}

Strings FaultTest::channels() { return server.command({"PUBSUB", "CHANNELS"}).texts(); }

std::int64_t FaultTest::runs_of(const std::string& command) {
  const std::string statistics = server.command({"INFO", "commandstats"}).text();
  const std::string label = "cmdstat_" + command + ":calls=";
  const std::size_t at = statistics.find(label);
  return at == std::string::npos ? 0 : std::stoll(statistics.substr(at + label.size()));
}

bool FaultTest::vanishes(const std::string& pattern) {
  return eventually([&] { return keys(pattern).empty(); });
}

bool FaultTest::becomes(const std::string& key, const Strings& elements) {
  return eventually([&] { return list(key) == elements; });
}

bool FaultTest::is_renewed(const std::string& key) {
  std::int64_t left = time_to_live(key);
  return eventually([&] {
    const std::int64_t before = std::exchange(left, time_to_live(key));
    return left > before;
  });
}

bool FaultTest::someone_blocks() {
  return eventually([&] { return server.info("blocked_clients") != "0"; });
}

bool FaultTest::someone_subscribes() {
  return eventually([&] { return !channels().empty(); });
}

}  // namespace redgrid::test
