// The peer of six_objects.cpp: a one-file Boost.Redis program.

#include <string>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/redis/connection.hpp>
#include <boost/redis/src.hpp>

namespace asio = boost::asio;
namespace redis = boost::redis;

asio::awaitable<void> use(redis::connection& connection) {
  redis::request request;
  request.push("HGET", "map", "key");
  redis::response<std::string> response;
  co_await connection.async_exec(request, response);
  connection.cancel();
}

int main() {
  asio::io_context context;
  redis::connection connection(context);
  connection.async_run(redis::config(), asio::detached);
  asio::co_spawn(context, use(connection), asio::detached);
  context.run();
}
