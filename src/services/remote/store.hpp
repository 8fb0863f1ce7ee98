#pragma once

/// \file
/// What callers and servers do in Redis, in Redisson's layout.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <redgrid/services/remote/core.hpp>

#include "queues/queue_wait.hpp"

namespace redgrid::detail::remote {

/// How long a reply or a cancellation waits to be collected.
inline constexpr Milliseconds uncollected_lifetime = 1min;

/// A request as it is stored.
struct Queued {
  std::string id;
  std::string bytes;
};

PendingCall enqueue(const Site& site, std::string_view id, std::string_view request);
/// Answers nil if a server has the request.
PendingCall withdraw(const Site& site, std::string_view id);

/// Takes up to `limit` requests, or nil. Unless the reply is claimed, they go back.
PendingCall take(const Site& site, std::size_t limit);
/// Moves the requests out of the reply to `take`.
std::vector<Queued> taken_requests(Reply& reply);
/// Puts requests back at the head of their queue.
void give_back(const Scope& queue, const std::vector<Queued>& requests);

/// Answers nil if a Java caller has given up on the request.
PendingCall claim(const Site& site, std::string_view id, Milliseconds ack_timeout);

/// The list from which `caller` collects its replies.
Scope reply_list(Engine& engine, std::string_view caller);
PendingCall post_reply(const Scope& list, std::string_view reply);

PendingCall post_cancellation(const Site& site, std::string_view id, std::string_view message);
/// Answers with the message, or nil.
PendingCall find_cancellation(const Site& site, std::string_view id);
PendingCall drop_cancellation(const Site& site, std::string_view id);

/// Sends a call whose failure does no harm.
void send_quietly(PendingCall call);

/// Waits for a pop from the flow's list. After a failure it pauses, and gives nothing.
Task<queue::Taken> collect(Flow& flow, queue::MakePop make_pop, Instant deadline);

}  // namespace redgrid::detail::remote
