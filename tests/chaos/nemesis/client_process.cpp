#include "chaos/nemesis/client_process.hpp"

#include <chrono>
#include <sstream>
#include <utility>

#include "chaos/patience.hpp"

namespace redgrid::chaos {
namespace {

/// More than the client's own patience, so that it can say what is stuck.
constexpr std::chrono::minutes patience(5);

}  // namespace

ClientProcess::ClientProcess(Script script, std::string name, bool mortal, Deployment& deployment)
    : script_(std::move(script)), name_(std::move(name)), mortal_(mortal) {
  for (const RedisServer* server : deployment.servers()) {
    const testing::Proxy& proxy = proxies_.emplace(server->port(), server->port()).first->second;
    routes_.push_back(std::to_string(server->port()) + ':' + std::to_string(proxy.port()));
  }
  start();
}

void ClientProcess::start() {
  // What malloc caches for each thread would count as memory in use.
  std::vector<std::string> argv{"env",
                                "GLIBC_TUNABLES=glibc.malloc.tcache_count=0",
                                CHAOS_CLIENT,
                                script_.folder,
                                mortal_ ? name_ + std::to_string(++lives_) : name_,
                                std::to_string(script_.seed),
                                mortal_ ? "mortal" : "lasting",
                                script_.broken ? "broken" : "sound",
                                script_.workload,
                                script_.deployment};
  argv.insert(argv.end(), routes_.begin(), routes_.end());
  process_.emplace(argv, testing::ProcessOptions{true, script_.folder / (name_ + ".log")});

  workloads_.clear();
  std::istringstream names(next_line());
  for (std::string workload; names >> workload;) workloads_.push_back(workload);
  if (workloads_.empty() && !mortal_) fail("has no workload called " + script_.workload);
}

void ClientProcess::tell(const std::string& order) {
  order_ = order;
  if (!process_->running()) fail("has crashed");
  process_->write_line(order);
}

void ClientProcess::await_done() { next_line(); }

void ClientProcess::replace() {
  if (!process_->running()) fail("has crashed");
  process_->kill();
  start();
  tell(order_);
  await_done();
}

void ClientProcess::dismiss() {
  process_->close_input();
  patiently(patience, [&] { return !process_->running(); });
  if (process_->wait({}) != 0) fail("did not shut down");
}

std::string ClientProcess::next_line() {
  std::optional<std::string> line;
  patiently(patience, [&] {
    const bool alive = process_->running();
    line = process_->read_line(std::chrono::milliseconds(1));
    return line || !alive;
  });
  if (!line) fail("did not carry out the order '" + order_ + "'");
  return *line;
}

void ClientProcess::fail(const std::string& what) const {
  const std::optional<int> status = process_->wait({});
  throw ClientFailure("client " + name_ + ' ' + what +
                      (status ? ", status " + std::to_string(*status) : ", and still runs"));
}

}  // namespace redgrid::chaos
