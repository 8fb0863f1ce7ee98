#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include <redgrid/detail/callback.hpp>
#include <redgrid/detail/handle.hpp>

/// What only the priority queues have: their order, which travels in the scope.
namespace redgrid::detail::priority {

/// The values that a script can order.
enum class Sort : std::uint8_t { text, integer, real };
/// Whether one encoded element comes before another.
using Less = std::function<bool(std::string_view, std::string_view)>;

/// A queue that the server keeps in natural order.
Binding bind(const Client& client, std::string_view name, Sort sort, Codec codec);
/// A queue that clients keep in order.
Binding bind(const Client& client, std::string_view name, Less less);

/// Compares UTF-8 as Java compares UTF-16.
bool text_less(std::string_view a, std::string_view b) noexcept;

/// Java's natural order, and `<` for what Java does not have.
struct NaturalLess {
  template <class T>
  bool operator()(const T& a, const T& b) const {
    if constexpr (std::same_as<T, std::string>) {
      return text_less(a, b);
    } else if constexpr (std::floating_point<T>) {
      if (std::isnan(a) || std::isnan(b)) return !std::isnan(a);
      return a == b ? std::signbit(a) && !std::signbit(b) : a < b;
    } else if constexpr (requires { a < b; }) {
      return a < b;
    } else {
      static_assert(sizeof(T) == 0,
                    "a priority queue's elements need a <, or give it a comparator");
      return false;
    }
  }
};

/// What can only be meant as a comparator, though it may be a wrong one.
template <class F, class T>
concept NoCodec = !std::convertible_to<F, Coder<T>>;

/// Gives an `RQueue` or `RBlockingQueue` the constructors of a priority queue.
template <class T, class Queue>
class Ordered : public Queue {
 public:
  using Queue::Queue;

  /// In natural order: Java's for strings and numbers, else that of `<`.
  Ordered(const Client& client, std::string_view name)
      : Ordered(client, name, default_codec(client)) {}
  /// With a codec other than the client's.
  Ordered(const Client& client, std::string_view name, Codec codec)
      : Queue(bind_naturally(client, name, codec), Coder<T>(codec)) {}
  /// With a codec of your own, which makes natural order work as a comparator does.
  Ordered(const Client& client, std::string_view name, Coder<T> codec)
      : Ordered(client, name, NaturalLess(), std::move(codec)) {}

  /// In the order of `less`, a strict weak ordering, which many threads may call at once.
  template <NoCodec<T> Comparator>
  Ordered(const Client& client, std::string_view name, Comparator less)
      : Ordered(client, name, std::move(less), default_codec(client)) {}
  template <NoCodec<T> Comparator>
  Ordered(const Client& client, std::string_view name, Comparator less, const Coder<T>& codec)
      : Queue(priority::bind(client, name, on_bytes(std::move(less), codec)), codec) {}

 private:
  static Binding bind_naturally(const Client& client, std::string_view name, Codec codec) {
    if constexpr (std::same_as<T, std::string>) {
      return priority::bind(client, name, Sort::text, codec);
    } else if constexpr (Integer<T> || OneOf<T, float, double>) {
      return priority::bind(client, name, Integer<T> ? Sort::integer : Sort::real, codec);
    } else {
      return priority::bind(client, name, on_bytes(NaturalLess(), codec));
    }
  }

  template <class Comparator>
  static Less on_bytes(Comparator less, const Coder<T>& coder) {
    constexpr bool fits = std::predicate<const Comparator&, const T&, const T&>;
    static_assert(fits,
                  "a priority queue's comparator takes (const T&, const T&) and returns bool");
    return [checked = callback::or_stand_in<fits, bool>(less), coder](std::string_view a,
                                                                      std::string_view b) -> bool {
      return std::invoke(checked, coder.decode(std::string(a)), coder.decode(std::string(b)));
    };
  }
};

}  // namespace redgrid::detail::priority
