#include "chaos/nemesis/failover_witness.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <set>
#include <stdexcept>

#include "chaos/nemesis/deployment.hpp"

namespace redgrid::chaos {
namespace {

std::int64_t offset_of(RedisServer& node) { return std::stoll(node.info("master_repl_offset")); }

std::int64_t size_on_wire(const std::vector<std::string>& words) {
  const auto header = [](std::size_t length) { return std::to_string(length).size() + 3; };
  std::size_t size = header(words.size());
  for (const std::string& word : words) size += header(word.size()) + word.size() + 2;
  return static_cast<std::int64_t>(size);
}

std::string lower_case(std::string text) {
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return text;
}

}  // namespace

FailoverWitness::FailoverWitness(RedisServer& master, const std::vector<RedisServer*>& replicas)
    : master_(master), replica_port_(replicas.at(0)->port()) {
  for (RedisServer* replica : replicas) safe_offset_ = std::min(safe_offset_, offset_of(*replica));
}

void FailoverWitness::freeze() {
  master_.command({"CLIENT", "PAUSE", "600000", "WRITE"}).check();
  const std::int64_t end = offset_of(master_);

  testing::RedisConnection stream = master_.connect();
  // Under a port of its own, the Sentinels could take this connection for a new replica.
  stream.command({"REPLCONF", "listening-port", std::to_string(replica_port_)}).check();
  const std::string answer =
      stream.command({"PSYNC", master_.info("master_replid"), std::to_string(safe_offset_ + 1)})
          .text();
  if (!answer.starts_with("CONTINUE")) {
    throw std::runtime_error("the master's backlog lacks offset " + std::to_string(safe_offset_) +
                             ": " + answer + '\n' +
                             master_.command({"INFO", "replication"}).text());
  }

  for (std::int64_t offset = safe_offset_; offset < end;) {
    std::vector<std::string> words = stream.receive(std::chrono::minutes(1)).value().texts();
    offset += size_on_wire(words);
    tail_.push_back({offset, std::move(words)});
  }
}

void FailoverWitness::testify(RedisServer& promoted, Recorder& history) const {
  static const std::set<std::string> keyless{"ping",     "select",  "multi",    "exec",
                                             "replconf", "publish", "spublish", "script"};
  std::int64_t first_own_offset = 0;
  await("a promotion", [&] {
    if (!is_master(promoted)) return false;
    first_own_offset = std::stoll(promoted.info("second_repl_offset"));
    return true;
  });

  const Time end = now();
  for (const auto& [end_offset, words] : tail_) {
    const std::string command = lower_case(words.at(0));
    if (end_offset < first_own_offset || keyless.contains(command)) continue;
    Event lost{.kind = Kind::lost_write, .object = words.at(1), .id = command};
    lost.begin = begin_;
    lost.end = end;
    if (command == "incrby" || command == "set") {
      lost.value = std::strtoll(words.at(2).c_str(), nullptr, 10);
    }
    for (const std::string& word : words) lost.note += word + ' ';
    history.record(lost);
  }
}

}  // namespace redgrid::chaos
