#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <redgrid/batch.hpp>
#include <redgrid/client.hpp>
#include <redgrid/future.hpp>

#include "sweep/shape.hpp"

/// The vocabulary of the tables that say what the sweep times.
namespace bench::sweep {

/// What has a view has those before it too.
enum class View { blocking, async, batch };

/// Makes one call for each item through a view, waits for them, and checks their results.
struct Call {
  View last_view = View::batch;
  std::function<void(const redgrid::Client&, View, std::span<Item>)> make{};
};

/// Which element an operation works on.
enum class Pick {
  present,     ///< Any that was filled in.
  absent,      ///< One that was not, and that no other call is using.
  fresh,       ///< One that no call has used yet.
  rising,      ///< One that sorts among the latest, so that a queue keeps its spread.
  own_object,  ///< One of an object that no other call is using.
};

struct Operation {
  std::string_view name{};
  std::vector<Call> calls{};
  /// The commands that carry the same bytes; see plain.hpp.
  std::string_view plain{};
  Pick pick = Pick::present;
};

/// An object, ready for one shape.
struct Subject {
  /// Each is run once: the first for every object, and the second for every element.
  Operation prepare{};
  Operation fill{};
  std::vector<Operation> operations;
  /// Whether the object is as the operations should leave it.
  std::function<bool()> intact = [] { return true; };
};

/// What a kind of object holds, which decides the shapes that apply to it.
enum class Holds {
  nothing,
  numbers,
  value,
  values,
  requests,  ///< It is timed as a single object.
  messages,  ///< Likewise, and with a single caller.
};

struct Stage {
  redgrid::Client client;
  Shape shape;
};

struct Kind {
  std::string_view name;
  Holds holds;
  Subject (*with_strings)(const Stage&);
  Subject (*with_structs)(const Stage&) = nullptr;
};

std::vector<Kind> typed_kinds();
std::vector<Kind> collection_kinds();
std::vector<Kind> queue_kinds();
std::vector<Kind> synchronizer_kinds();
std::vector<Kind> service_kinds();

inline void require(bool right) {
  if (!right) throw std::runtime_error("wrong result");
}

// Checks of a result.
inline constexpr auto any = [](const auto&, const Item&) { return true; };
inline constexpr auto yes = [](const auto& result, const Item&) { return !!result; };
template <class V = std::string>
inline constexpr auto same = [](const auto& got, const Item& item) { return got == item.as<V>(); };
/// For a queue, whose head is some other item's value.
inline constexpr auto alike = []<class V>(const std::optional<V>& got, const Item& item) {
  if constexpr (std::is_same_v<V, Record>) {
    return got && got->tags == item.record.tags;
  } else {
    return got && got->size() == item.value.size();
  }
};
inline constexpr auto some_page = [](const auto& page, const Item&) { return !page.items.empty(); };

/// A method call with `item` in scope, for any view of an object.
#define METHOD(...) \
  [](const auto& object, [[maybe_unused]] Item& item) { return object.__VA_ARGS__; }

/// The handles of a shape's objects.
template <class Object>
class Objects {
 public:
  /// `make` takes a name.
  Objects(std::size_t count, auto make) {
    for (std::size_t i = 0; i < count; ++i) handles_->push_back(make(object_name(i)));
  }
  explicit Objects(const Stage& stage) : Objects(stage, stage.shape.objects) {}
  Objects(const Stage& stage, std::size_t count)
      : Objects(count, [&](const std::string& name) { return Object(stage.client, name); }) {}

  template <View Last = View::batch, class Check = decltype(any)>
  [[nodiscard]] Call call(auto method, Check right = {}) const {
    return {Last, [=, handles = handles_]([[maybe_unused]] const redgrid::Client& client, View view,
                                          std::span<Item> items) {
              if (view == View::blocking) {
                for (Item& item : items) {
                  settle([&] { return method((*handles)[item.object], item); }, item, right);
                }
              } else if constexpr (Last != View::blocking) {
                auto futures = start<Last>(*handles, method, client, view, items);
                for (std::size_t i = 0; i < items.size(); ++i) {
                  settle([&] { return futures[i].get(); }, items[i], right);
                }
              }
            }};
  }

  /// Whether the first object has as many elements as were filled in.
  [[nodiscard]] std::function<bool()> full(const Stage& stage) const {
    return
        [first = handles_->front(), size = stage.shape.elements] { return first.size() == size; };
  }

 private:
  template <View Last>
  static auto start(const std::vector<Object>& handles, auto method,
                    [[maybe_unused]] const redgrid::Client& client, View view,
                    std::span<Item> items) {
    std::vector<decltype(method(handles[0].async(), items[0]))> futures;
    futures.reserve(items.size());
    if (view == View::async) {
      for (Item& item : items) futures.push_back(method(handles[item.object].async(), item));
    } else if constexpr (Last == View::batch) {
      redgrid::Batch batch(client);
      for (Item& item : items) futures.push_back(method(handles[item.object].in(batch), item));
      batch.execute();
    }
    return futures;
  }

  static void settle(auto outcome, [[maybe_unused]] Item& item, [[maybe_unused]] auto right) {
    if constexpr (std::is_void_v<decltype(outcome())>) {
      outcome();
    } else {
      auto result = outcome();
      require(right(result, item));
    }
  }

  std::shared_ptr<std::vector<Object>> handles_ = std::make_shared<std::vector<Object>>();
};

/// How many objects `Pick::own_object` needs.
inline std::size_t one_for_each_call(const Shape& shape) {
  return std::max(shape.objects, shape.callers * shape.in_flight);
}

}  // namespace bench::sweep
