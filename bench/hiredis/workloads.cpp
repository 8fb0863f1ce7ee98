// What a user writes by hand with hiredis: blocking calls, and a connection for each thread.

#include <array>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>

#include <hiredis/hiredis.h>

#include "harness/harness.hpp"
#include "harness/scripts.hpp"

namespace bench {
namespace {

struct Free {
  void operator()(redisContext* context) const { redisFree(context); }
  void operator()(redisReply* reply) const { freeReplyObject(reply); }
};
using Reply = std::unique_ptr<redisReply, Free>;

std::string_view text(const redisReply& reply) { return {reply.str, reply.len}; }

class Connection {
 public:
  explicit Connection(const Run& run)
      : context_(redisConnect(run.setup().host.c_str(), run.setup().port)) {
    if (context_->err != 0) throw std::runtime_error(context_->errstr);
  }

  /// Queues a command. The argv form is hiredis's fastest: it parses no format string.
  void send(const auto&... words) {
    std::array data{std::string_view(words).data()...};
    const std::array sizes{std::string_view(words).size()...};
    redisAppendCommandArgv(context_.get(), sizeof...(words), data.data(), sizes.data());
  }

  Reply receive() {
    void* raw = nullptr;
    if (redisGetReply(context_.get(), &raw) != REDIS_OK) throw std::runtime_error(context_->errstr);
    Reply reply(static_cast<redisReply*>(raw));
    if (reply->type == REDIS_REPLY_ERROR) throw std::runtime_error(reply->str);
    return reply;
  }

  Reply call(const auto&... words) {
    send(words...);
    return receive();
  }

  std::string load(const char* script) {
    return std::string(text(*call("SCRIPT", "LOAD", script)));
  }

 private:
  std::unique_ptr<redisContext, Free> context_;
};

void fill_map(const Run& run) {
  Connection redis(run);
  for (const auto& [key, value] : entries()) redis.send("HSET", "map", key, value);
  for (std::size_t i = 0; i < entry_count; ++i) redis.receive();
}

void map_get(Run& run) {
  fill_map(run);
  run.threads([&](Caller& caller) {
    Connection redis(run);
    while (caller.next()) {
      const auto& [key, value] = caller.entry();
      check(text(*redis.call("HGET", "map", key)) == value);
    }
  });
}

void map_put(Run& run) {
  fill_map(run);
  const auto put = Connection(run).load(put_script);
  run.threads([&](Caller& caller) {
    Connection redis(run);
    while (caller.next()) {
      const auto& [key, value] = caller.entry();
      check(text(*redis.call("EVALSHA", put, "1", "map", key, value)) == value);
    }
  });
}

void batch(Run& run) {
  run.threads([&](Caller& caller) {
    Connection redis(run);
    long long added = 0;
    while (caller.next(batch_size)) {
      for (std::size_t i = 0; i < batch_size; ++i) {
        const auto& [key, value] = caller.entry();
        redis.send("HSET", "map", key, value);
      }
      for (std::size_t i = 0; i < batch_size; ++i) added += redis.receive()->integer;
    }
    check(redis.call("HLEN", "map")->integer == added);
  });
}

void queue(Run& run) {
  const auto& value = entries().front().second;
  run.threads([&](Caller& caller) {
    Connection redis(run);
    while (caller.next()) {
      redis.call("RPUSH", "queue", value);
      check(text(*redis.call("LPOP", "queue")) == value);
    }
  });
  check(Connection(run).call("LLEN", "queue")->integer == 0);
}

void queue_pingpong(Run& run) {
  const auto take = [](Connection& redis, std::string_view name) {
    return std::string(text(*redis.call("BLPOP", name, "0")->element[1]));
  };
  const std::jthread echo([&] {
    Connection redis(run);
    for (std::string value; (value = take(redis, "ping")) != "end";) {
      redis.call("RPUSH", "pong", value);
    }
  });
  run.threads([&](Caller& caller) {
    Connection redis(run);
    while (caller.next(2)) {
      const auto& value = caller.entry().second;
      redis.call("RPUSH", "ping", value);
      check(take(redis, "pong") == value);
    }
    redis.call("RPUSH", "ping", "end");
  });
}

void lock_own(Run& run) {
  const auto unlock = Connection(run).load(unlock_script);
  run.threads([&](Caller& caller) {
    Connection redis(run);
    const auto name = "lock:" + std::to_string(caller.index());
    const auto owner = "owner:" + std::to_string(caller.index());
    while (caller.next()) {
      check(text(*redis.call("SET", name, owner, "NX", "PX", "30000")) == "OK");
      check(redis.call("EVALSHA", unlock, "1", name, owner)->integer == 1);
    }
  });
}

const Workloads workloads{
    {"map.get", map_get},
    {"map.put", map_put},
    {"batch", batch},
    {"queue", queue},
    {"queue.pingpong", queue_pingpong},
    {"lock.own", lock_own},
};

}  // namespace
}  // namespace bench
