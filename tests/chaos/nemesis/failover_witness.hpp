#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <redgrid/testing/redis_server.hpp>

#include "chaos/history/history.hpp"

namespace redgrid::chaos {

/// Finds exactly which writes a failover loses. It reads the end of the old master's replication
/// stream, and later cuts that at the offset where the new master's own history begins.
class FailoverWitness {
 public:
  /// Call it before the failover begins.
  FailoverWitness(testing::RedisServer& master, const std::vector<testing::RedisServer*>& replicas);

  /// Stops the master's writes until `CLIENT UNPAUSE`, and reads its stream to the end.
  void freeze();
  /// Records each write of the old master that `promoted` lacks.
  void testify(testing::RedisServer& promoted, Recorder& history) const;

 private:
  struct Write {
    std::int64_t end_offset;
    std::vector<std::string> words;
  };

  testing::RedisServer& master_;
  std::uint16_t replica_port_;
  Time begin_ = now();
  /// Every replica has the stream up to here.
  std::int64_t safe_offset_ = INT64_MAX;
  std::vector<Write> tail_;
};

}  // namespace redgrid::chaos
