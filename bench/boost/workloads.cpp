// Boost.Redis at its best: coroutines on one connection, each reusing its request and response.

#include <string>
#include <string_view>
#include <vector>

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

void reliable(Run& run) {
  // Where a reply of one entry has its id and its value, among its nodes in depth-first order.
  constexpr std::size_t id_node = 4;
  constexpr std::size_t value_node = 7;
  Client client(run);
  const auto& value = entries().front().second;
  client.prepare<std::string>(command("XGROUP", "CREATE", "queue", "group", "0", "MKSTREAM"));
  client.measure([&](Caller& caller) -> Coroutine {
    Command<std::string> send(client);
    Command<std::vector<redis::resp3::node>> receive(client);
    Command<long long> acknowledge(client);
    while (caller.next()) {
      co_await send("XADD", "queue", "*", "value", value);
      receive.result().clear();
      co_await receive("XREADGROUP", "GROUP", "group", "me", "COUNT", "1", "STREAMS", "queue", ">");
      check(receive.result().at(value_node).value == value);
      co_await acknowledge("XACK", "queue", "group", receive.result().at(id_node).value);
      check(acknowledge.result() == 1);
    }
  });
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
    {"map.put.async", map_put}, {"queue.async", queue},     {"reliable.async", reliable},
};

}  // namespace
}  // namespace bench
