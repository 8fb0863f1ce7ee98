#pragma once

#include <exception>
#include <utility>  // Boost 1.81's awaitable.hpp uses it without including it

#include <boost/asio/awaitable.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "harness/harness.hpp"

namespace bench {

using Coroutine = boost::asio::awaitable<void>;
using CoroutineBody = std::function<Coroutine(Caller&)>;

/// Runs `body` for each caller, all on one thread of `context`, and returns when the row is over.
inline void coroutines(Run& run, boost::asio::io_context& context, const CoroutineBody& body) {
  run.drive([&](std::deque<Caller>& callers) {
    auto running = callers.size();
    for (auto& caller : callers) {
      co_spawn(context, body(caller), [&](const std::exception_ptr& error) {
        if (error) std::rethrow_exception(error);
        if (--running == 0) context.stop();
      });
    }
    context.run();
  });
}

/// The same on a context of its own, for a client that does not need to know it.
inline void coroutines(Run& run, const CoroutineBody& body) {
  boost::asio::io_context context(1);
  coroutines(run, context, body);
}

}  // namespace bench
