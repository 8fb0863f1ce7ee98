#pragma once

#include <string_view>
#include <utility>

#include <redgrid/client.hpp>
#include <redgrid/topics/basic_topic.hpp>

namespace redgrid {
namespace detail::topic {

template <class T, class View>
using Plain = BasicTopic<T, View, publish, count_subscribers>;

}  // namespace detail::topic

/// A channel that delivers each message, at most once, to whoever is subscribed at the time.
/// Shared with Java's `RTopic`. Nothing is stored, and channels span all databases.
template <class T, class View = view::Blocking>
class RTopic : public detail::Viewable<RTopic<T, View>, detail::topic::Plain<T, View>> {
  using Base = detail::Viewable<RTopic, detail::topic::Plain<T, View>>;

 public:
  using Base::Base;
  RTopic(const Client& client, std::string_view name)
      : RTopic(client, name, detail::default_codec(client)) {}
  /// With a codec other than the client's.
  RTopic(const Client& client, std::string_view name, Coder<T> codec)
      : Base({client, detail::topic::kind, name}, std::move(codec)) {}
};

}  // namespace redgrid
