#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace bench::sweep {

enum class Link { direct, tls, delayed };

inline constexpr std::size_t usual_bytes = 16;
inline constexpr std::size_t usual_elements = 1'000;
inline constexpr std::size_t usual_in_flight = 256;

/// The conditions under which an operation is timed.
struct Shape {
  std::string_view name;
  std::size_t bytes = usual_bytes;
  bool structs = false;
  /// In each object.
  std::size_t elements = usual_elements;
  std::size_t objects = 1;
  /// Threads. Several are timed only through the blocking view.
  std::size_t callers = 1;
  /// The calls that the async and batch views make before they wait.
  std::size_t in_flight = usual_in_flight;
  Link link = Link::direct;
};

inline constexpr std::array shapes{
    Shape{.name = "16B"},
    Shape{.name = "1KB", .bytes = 1 << 10},
    Shape{.name = "1MB", .bytes = 1 << 20, .elements = 4, .in_flight = 4},
    Shape{.name = "struct", .structs = true},
    Shape{.name = "million", .elements = 1'000'000},
    Shape{.name = "tls", .link = Link::tls},
    Shape{.name = "tls-1MB", .bytes = 1 << 20, .elements = 4, .in_flight = 4, .link = Link::tls},
    Shape{.name = "delay", .link = Link::delayed},
    Shape{.name = "64-callers", .callers = 64, .in_flight = 1},
    Shape{.name = "640-callers", .callers = 640, .in_flight = 1},
    Shape{.name = "2560-calls", .in_flight = 2'560},
    Shape{.name = "10k-objects", .elements = 1, .objects = 10'000},
};

/// The struct that is stored, as about 120 bytes of JSON.
struct Record {
  std::string id;
  std::string name;
  std::int64_t visits = 0;
  bool active = false;
  std::vector<std::string> tags;

  bool operator==(const Record&) const = default;
};

std::string json_of(const Record& record);

/// The arguments of one call. It is renumbered in place, so that a big value is made only once.
struct Item {
  explicit Item(const Shape& shape);

  /// Makes this the element `new_index` of the object `new_object`.
  void renumber(std::size_t new_object, std::size_t new_index);

  template <class V>
  [[nodiscard]] const V& as() const {
    if constexpr (std::is_same_v<V, Record>) {
      return record;
    } else {
      return value;
    }
  }

  std::size_t object = 0;
  std::size_t index = 0;
  std::string key;
  Record record;
  /// With structs, the record's JSON. Values sort as their indexes do.
  std::string value;
  /// What one call leaves for the next.
  std::shared_ptr<void> kept;

 private:
  std::size_t digits_at_;
};

/// The name of a shape's object with this number.
inline std::string object_name(std::size_t number) { return "object:" + std::to_string(number); }

}  // namespace bench::sweep
