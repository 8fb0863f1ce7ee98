#pragma once

#include <string_view>
#include <utility>

#include <redgrid/client.hpp>
#include <redgrid/topics/basic_topic.hpp>

namespace redgrid {
namespace detail::topic {

template <class T, class View>
using Matching = Subscribable<T, TopicMessage<T>, View>;

}  // namespace detail::topic

/// Hears every `RTopic` whose name matches a Redis glob, with `*`, `?`, `[a-c]` and `\`, as Java's
/// `RPatternTopic` does. The client's key prefix is matched literally.
template <class T, class View = view::Blocking>
class RPatternTopic
    : public detail::Viewable<RPatternTopic<T, View>, detail::topic::Matching<T, View>> {
  using Base = detail::Viewable<RPatternTopic, detail::topic::Matching<T, View>>;

 public:
  using Base::Base;
  RPatternTopic(const Client& client, std::string_view pattern)
      : RPatternTopic(client, pattern, detail::default_codec(client)) {}
  /// With a codec other than the client's.
  RPatternTopic(const Client& client, std::string_view pattern, Coder<T> codec)
      : Base({client, detail::topic::pattern_kind, pattern}, std::move(codec)) {}
};

}  // namespace redgrid
