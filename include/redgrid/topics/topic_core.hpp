#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include <redgrid/detail/call_builder.hpp>
#include <redgrid/detail/function.hpp>
#include <redgrid/subscription.hpp>

namespace redgrid {

/// A message, and the name of the topic that it was published to.
template <class T>
struct TopicMessage {
  std::string channel;
  T value;
};

/// The byte-level core of the topics. A scope's kind says how it is subscribed to.
namespace detail::topic {

extern const Kind kind, sharded_kind, pattern_kind;
extern const Command publish, count_subscribers;
extern const Command publish_sharded, count_sharded_subscribers;

/// Gets a channel's name, without the key prefix, and a message's bytes.
using Receiver = Function<void(const std::string& channel, std::string& message)>;

/// Ends once the subscription is live.
Pending<std::unique_ptr<Feed>> subscribe(const Scope& scope, Receiver receiver,
                                         ErrorHandler on_error);

/// What a stream has heard and not yet been asked for.
class Backlog;

/// A backlog's oldest entry. Unless it is claimed, it goes back.
class Reservation {
 public:
  virtual ~Reservation() = default;
  /// Gives the message, or throws the news of a gap.
  virtual TopicMessage<std::string> claim() = 0;
};

std::shared_ptr<Backlog> make_backlog(const Scope& scope);
/// Fills a backlog for as long as the feed lives. Ends once the subscription is live.
Pending<std::unique_ptr<Feed>> fill(const std::shared_ptr<Backlog>& backlog);
/// Waits for an entry, behind those who asked before.
Pending<std::unique_ptr<Reservation>> reserve(const std::shared_ptr<Backlog>& backlog,
                                              std::stop_token stop);

}  // namespace detail::topic
}  // namespace redgrid
