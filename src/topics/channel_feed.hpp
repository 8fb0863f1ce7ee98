#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include <redgrid/topics/topic.hpp>

#include "executor/subscriber.hpp"

namespace redgrid::detail::topic {

/// Its channel is empty unless a pattern has matched it, and is without the key prefix.
using Message = TopicMessage<std::string>;

/// What a message counts for in a backlog.
inline std::size_t size_of(const Message& message) {
  return message.channel.size() + message.value.size();
}

/// Where a subscription's messages go.
class Sink {
 public:
  virtual ~Sink() = default;

  // On the I/O thread. Must not block.
  virtual void on_message(Message message) = 0;
  /// The subscription has been restored.
  virtual void on_gap() = 0;

  /// Nothing more will come. On any thread.
  virtual void close() {}
};

/// What a topic of any kind subscribes to.
Channel channel_of(const Scope& scope);

/// Passes a channel's messages to `sink` for as long as the feed lives. Ends once it is live.
Pending<std::unique_ptr<Feed>> feed(const Scope& scope, Channel channel,
                                    std::shared_ptr<Sink> sink);

/// Subscribes as a topic does, to any channel of the object.
Pending<std::unique_ptr<Feed>> subscribe(const Scope& scope, Channel channel, Receiver receiver,
                                         ErrorHandler on_error);

// The two kinds of gap, as they are reported.
Error interruption(const Scope& scope);
Error overflow(const Scope& scope, std::size_t dropped, std::string_view reader);

}  // namespace redgrid::detail::topic
