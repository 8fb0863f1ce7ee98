#pragma once

#include <string_view>
#include <utility>

#include <redgrid/client.hpp>
#include <redgrid/topics/basic_topic.hpp>

namespace redgrid {
namespace detail::topic {

template <class T, class View>
using Sharded = BasicTopic<T, View, publish_sharded, count_sharded_subscribers>;

}  // namespace detail::topic

/// A topic whose messages stay within the cluster shard that owns its name. Shared with Java's
/// `RShardedTopic`, but not with an `RTopic` of the same name. It needs Redis 7 or later.
template <class T, class View = view::Blocking>
class RShardedTopic
    : public detail::Viewable<RShardedTopic<T, View>, detail::topic::Sharded<T, View>> {
  using Base = detail::Viewable<RShardedTopic, detail::topic::Sharded<T, View>>;

 public:
  using Base::Base;
  RShardedTopic(const Client& client, std::string_view name)
      : RShardedTopic(client, name, detail::default_codec(client)) {}
  /// With a codec other than the client's.
  RShardedTopic(const Client& client, std::string_view name, Coder<T> codec)
      : Base({client, detail::topic::sharded_kind, name}, std::move(codec)) {}
};

}  // namespace redgrid
