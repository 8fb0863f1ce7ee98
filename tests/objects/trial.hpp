#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <type_traits>
#include <vector>

#include "objects/fixture.hpp"

/// Makes one call on `object` and the same on `model`, and expects the same outcome.
#define STEP(object, ...)                                                       \
  step(                                                                         \
      #__VA_ARGS__, object, [&](const auto& view) { return view.__VA_ARGS__; }, \
      [&] { return model.__VA_ARGS__; })

namespace redgrid::test {

/// Compares objects with a model over random calls, seeded by the test's parameter.
///
/// Each round goes through one view. Outside the blocking one a whole round is in flight at once,
/// with runs of equal calls that merge, and must still come out as if made one by one.
class Trial : public Fixture, public ::testing::WithParamInterface<unsigned> {
 protected:
  using Moves = std::vector<std::function<void()>>;

  /// A random number from 0 to `limit` - 1.
  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }

  void play(const Moves& moves) {
    for (int round = 0; round < 12 && !HasFailure(); ++round) {
      SCOPED_TRACE("round " + std::to_string(round));
      view_ = static_cast<View>(round % 4);
      batch_.emplace(client, view_ == View::atomic ? BatchMode::atomic : BatchMode::pipelined);
      const std::size_t longest_run = view_ == View::blocking ? 2 : 8;
      for (int run = 0; run < 60; ++run) {
        const auto& move = moves.at(static_cast<std::size_t>(below(moves.size())));
        for (int left = below(longest_run); left >= 0; --left) move();
      }
      settle();
    }
  }

  /// Makes a move more often in one go than one merged command can hold.
  void flood(const std::function<void()>& move) {
    view_ = View::pipelined;
    batch_.emplace(client);
    for (int i = 0; i < 1100; ++i) move();
    settle();
  }

  void step(const char* text, const auto& object, const auto& call, const auto& predict) {
    std::string expected = outcome(predict);
    if (view_ == View::blocking) {
      EXPECT_EQ(outcome([&] { return call(object); }), expected) << text;
    } else {
      checks_.push_back(
          {text, std::move(expected),
           later(view_ == View::async ? call(object.async()) : call(object.in(*batch_)))});
    }
  }

  /// Whether the order of a returned list matters.
  bool ordered = true;

 private:
  enum class View { blocking, async, pipelined, atomic };
  struct Check {
    const char* text;
    std::string expected;
    std::function<std::string()> actual;
  };

  [[nodiscard]] std::string outcome(const auto& action) const {
    using Value = decltype(action());
    try {
      if constexpr (std::is_void_v<Value> || std::is_same_v<Value, Reply>) {
        action();
        return "done";
      } else {
        Value value = action();
        if constexpr (std::is_same_v<Value, std::vector<int>>) {
          if (!ordered) std::ranges::sort(value);
        }
        return ::testing::PrintToString(value);
      }
    } catch (const Error& error) {
      return error.code().message();
    }
  }

  template <class T>
  std::function<std::string()> later(Future<T> future) const {
    return [this, shared = std::make_shared<Future<T>>(std::move(future))] {
      return outcome([&] { return shared->get(); });
    };
  }

  void settle() {
    static_cast<void>(batch_->execute_async().result());
    for (const Check& check : std::exchange(checks_, {})) {
      ASSERT_EQ(check.actual(), check.expected) << check.text;
    }
  }

  std::mt19937 random_{GetParam()};
  View view_ = View::blocking;
  std::optional<Batch> batch_;
  std::vector<Check> checks_;
};

/// A model of a key that holds a `Container`, or sometimes another kind of value.
template <class Container>
class KeyModel {
 public:
  /// The raw SET.
  void command(std::string_view /*set*/, const std::string& /*key*/, std::string_view /*value*/) {
    items_.clear();
    foreign_ = true;
  }

  [[nodiscard]] bool foreign() const { return foreign_; }
  [[nodiscard]] bool exists() const { return foreign_ || !items_.empty(); }
  bool del() {
    const bool existed = exists();
    clear();
    return existed;
  }
  void clear() {
    items_.clear();
    foreign_ = false;
  }
  std::size_t size() { return items().size(); }
  bool empty() { return items().empty(); }

 protected:
  Container& items() {
    if (foreign_) throw Error(Errc::wrong_type, "");
    return items_;
  }

 private:
  Container items_;
  bool foreign_ = false;
};

}  // namespace redgrid::test
