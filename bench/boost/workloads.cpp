// Boost.Redis at its best: coroutines on one connection, each reusing its request and response.

#include <string>
#include <string_view>

#include <boost/asio/detached.hpp>
#include <boost/asio/use_future.hpp>
#include <boost/redis/connection.hpp>

#include "harness/coroutines.hpp"
#include "harness/scripts.hpp"

namespace bench {
namespace {

namespace asio = boost::asio;
namespace redis = boost::redis;

class Client {
 public:
  explicit Client(Run& run) : run_(run) {
    redis::config config;
    config.addr = {run.setup().host, std::to_string(run.setup().port)};
    connection_.async_run(config, asio::detached);
  }

  /// Runs one command before or after the measurement.
  template <typename Result>
  Result prepare(const redis::request& request) {
    redis::response<Result> response;
    auto done = connection_.async_exec(request, response, asio::use_future);
    context_.restart();
    while (done.wait_for(std::chrono::seconds(0)) != std::future_status::ready) context_.run_one();
    done.get();
    return std::get<0>(response).value();
  }

  void measure(const CoroutineBody& body) { coroutines(run_, context_, body); }
  auto& connection() { return connection_; }

 private:
  Run& run_;
  asio::io_context context_{1};
  redis::basic_connection<asio::io_context::executor_type> connection_{
      context_, redis::logger(redis::logger::level::disabled)};
};

/// One caller's request and response, kept between calls for their buffers.
template <typename Result>
class Command {
 public:
  explicit Command(Client& client) : client_(client) {}

  auto operator()(std::string_view name, const auto&... arguments) {
    request_.clear();
    request_.push(name, arguments...);
    if constexpr (std::is_same_v<Result, std::string>) result().clear();  // replies are appended
    return client_.connection().async_exec(request_, response_);
  }

  Result& result() { return std::get<0>(response_).value(); }

 private:
  Client& client_;
  redis::request request_;
  redis::response<Result> response_;
};

redis::request command(std::string_view name, const auto&... arguments) {
  redis::request request;
  request.push(name, arguments...);
  return request;
}

void fill_map(Client& client) {
  redis::request request;
  request.push_range("HSET", "map", entries());
  check(client.prepare<std::size_t>(request) == entry_count);
}

void map_get(Run& run) {
  Client client(run);
  fill_map(client);
  client.measure([&](Caller& caller) -> Coroutine {
    Command<std::string> get(client);
    while (caller.next()) {
      const auto& [key, value] = caller.entry();
      co_await get("HGET", "map", key);
      check(get.result() == value);
    }
  });
}

void map_put(Run& run) {
  Client client(run);
  fill_map(client);
  const auto script = client.prepare<std::string>(command("SCRIPT", "LOAD", put_script));
  client.measure([&](Caller& caller) -> Coroutine {
    Command<std::string> put(client);
    while (caller.next()) {
      const auto& [key, value] = caller.entry();
      co_await put("EVALSHA", script, "1", "map", key, value);
      check(put.result() == value);
    }
  });
}

void scored(Run& run) {
  Client client(run);
  client.measure([&](Caller& caller) -> Coroutine {
    Command<double> add_score(client);
    while (caller.next()) {
      co_await add_score("ZINCRBY", "scores", "1", caller.entry().first);
      check(add_score.result() >= 1);
    }
  });
}

void queue(Run& run) {
  Client client(run);
  const auto& value = entries().front().second;
  client.measure([&](Caller& caller) -> Coroutine {
    Command<long long> add(client);
    Command<std::string> poll(client);
    while (caller.next()) {
      co_await add("RPUSH", "queue", value);
      co_await poll("LPOP", "queue");
      check(poll.result() == value);
    }
  });
  check(client.prepare<long long>(command("LLEN", "queue")) == 0);
}

void counter(Run& run) {
  Client client(run);
  client.measure([&](Caller& caller) -> Coroutine {
    Command<long long> increment(client);
    for (long long last = 0; caller.next(); last = increment.result()) {
      co_await increment("INCR", "counter");
      check(increment.result() > last);
    }
  });
  check(client.prepare<std::string>(command("GET", "counter")) == std::to_string(run.total()));
}

const Workloads workloads{
    {"scored.async", scored},   {"counter.async", counter}, {"map.get.async", map_get},
    {"map.put.async", map_put}, {"queue.async", queue},
};

}  // namespace
}  // namespace bench
