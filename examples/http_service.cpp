// A game's HTTP service, in Boost.Beast coroutines on one thread. All its state is in Redis, so any
// number of copies can serve the same players.
//
//   http_service [PORT [ADDRESS]]

#include <algorithm>
#include <cctype>
#include <charconv>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <fmt/format.h>

#include <redgrid/asio.hpp>
#include <redgrid/client.hpp>
#include <redgrid/collections/map_cache.hpp>
#include <redgrid/collections/scored_sorted_set.hpp>
#include <redgrid/locks/rate_limiter.hpp>
#include <redgrid/metrics.hpp>

namespace {

using namespace std::chrono_literals;
namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::awaitable;
using asio::use_awaitable;
using asio::ip::tcp;
using Request = http::request<http::string_body>;
using Response = http::response<http::string_body>;

Response text(http::status status, std::string body) {
  Response response(status, 11, std::move(body));
  response.set(http::field::content_type, "text/plain");
  return response;
}

template <class Number>
std::optional<Number> parse(std::string_view digits) {
  Number number{};
  const char* last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data(), last, number);
  if (error != std::errc() || end != last) return std::nullopt;
  return number;
}

bool is_name(std::string_view name) {
  return !name.empty() && name.size() <= 32 &&
         std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0; });
}

std::string new_token() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

class Game {
 public:
  explicit Game(const redgrid::Client& client)
      : client_(client), sessions_(client, "game:sessions"), board_(client, "game:board") {}

  awaitable<Response> answer(const Request& request) const {
    const auto is = [&](http::verb method, const char* target) {
      return request.method() == method && request.target() == target;
    };
    try {
      if (is(http::verb::post, "/login")) co_return co_await log_in(request.body());
      if (is(http::verb::post, "/scores")) co_return co_await post_score(request);
      if (is(http::verb::get, "/leaderboard")) co_return co_await leaderboard();
      if (is(http::verb::get, "/metrics")) co_return metrics();
      co_return text(http::status::not_found, "no such page\n");
    } catch (const redgrid::Error& error) {
      std::cerr << error.what() << '\n';
      co_return text(http::status::service_unavailable, "try again later\n");
    }
  }

 private:
  // A session ends after a day, or after half an hour without a request. A real service would
  // check a password first.
  awaitable<Response> log_in(const std::string& player) const {
    if (!is_name(player)) co_return text(http::status::bad_request, "send 1 to 32 of a-z, 0-9\n");
    const std::string token = new_token();
    auto stored =
        sessions_.async().fast_put(token, player, redgrid::Ttl{24h}, redgrid::MaxIdle{30min});
    co_await stored(use_awaitable);
    co_return text(http::status::ok, token + '\n');
  }

  awaitable<Response> post_score(const Request& request) const {
    const std::string token(request["Session"]);
    const std::optional<std::string> player = co_await sessions_.async().get(token)(use_awaitable);
    if (!player) co_return text(http::status::forbidden, "log in first\n");
    const std::optional<int> score = parse<int>(request.body());
    if (!score) co_return text(http::status::bad_request, "send a whole number\n");

    // A limiter for each player, which sets itself up and expires when idle.
    const redgrid::RRateLimiter limiter(client_, "game:limit:" + *player, redgrid::Rate{5, 1min});
    const redgrid::RateDecision allowed = co_await limiter.async().try_acquire()(use_awaitable);
    if (!allowed) {
      Response refusal = text(http::status::too_many_requests, "five scores a minute\n");
      const auto wait = std::chrono::ceil<std::chrono::seconds>(allowed.retry_after);
      refusal.set(http::field::retry_after, std::to_string(wait.count()));
      co_return refusal;
    }

    const bool best = co_await board_.async().add_if_greater(*score, *player)(use_awaitable);
    co_return text(http::status::ok, best ? "your best yet\n" : "you have done better\n");
  }

  awaitable<Response> leaderboard() const {
    const auto top_ten = co_await board_.async().entry_range_reversed(0, 9)(use_awaitable);
    std::string page;
    for (const auto& [player, score] : top_ten) page += fmt::format("{} {}\n", player, score);
    co_return text(http::status::ok, std::move(page));
  }

  [[nodiscard]] Response metrics() const {
    Response page = text(http::status::ok, redgrid::to_prometheus(redgrid::metrics(client_)));
    page.set(http::field::content_type, "text/plain; version=0.0.4");
    return page;
  }

  redgrid::Client client_;
  redgrid::RMapCache<std::string, std::string> sessions_;
  redgrid::RScoredSortedSet<std::string> board_;
};

// Ends by an exception when the peer leaves, stalls or sends what is not HTTP.
awaitable<void> converse(tcp::socket socket, const Game& game) {
  boost::beast::tcp_stream stream(std::move(socket));
  boost::beast::flat_buffer buffer;
  for (bool more = true; more;) {
    stream.expires_after(30s);
    Request request;
    co_await http::async_read(stream, buffer, request, use_awaitable);
    Response response = co_await game.answer(request);
    more = request.keep_alive();
    response.version(request.version());
    response.keep_alive(more);
    response.prepare_payload();
    co_await http::async_write(stream, response, use_awaitable);
  }
}

awaitable<void> serve(tcp::acceptor acceptor, const Game& game) {
  for (;;) {
    auto [error, socket] = co_await acceptor.async_accept(asio::as_tuple(use_awaitable));
    if (error) {  // out of descriptors, most likely
      asio::steady_timer pause(acceptor.get_executor(), 100ms);
      co_await pause.async_wait(use_awaitable);
    } else {
      asio::co_spawn(acceptor.get_executor(), converse(std::move(socket), game), asio::detached);
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const auto port = parse<std::uint16_t>(argc > 1 ? argv[1] : "8080");
  if (!port || argc > 3) throw std::invalid_argument("usage: http_service [PORT [ADDRESS]]");
  const auto address = asio::ip::make_address(argc > 2 ? argv[2] : "127.0.0.1");

  const redgrid::Client client(redgrid::Config::from_env());
  const Game game(client);
  asio::io_context io;
  asio::signal_set signals(io, SIGINT, SIGTERM);
  signals.async_wait([&](auto...) { io.stop(); });

  tcp::acceptor acceptor(io, {address, *port});
  std::cout << "listening on " << acceptor.local_endpoint() << std::endl;
  asio::co_spawn(io, serve(std::move(acceptor), game), asio::detached);
  io.run();
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
