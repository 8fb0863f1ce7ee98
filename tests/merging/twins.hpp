#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <redgrid/batch.hpp>

#include "support/object_test.hpp"

/// A call on `Type(client, r.name)`, whose arguments may use the `Roll r`.
#define MOVE(Type, ...) MOVE_AS(true, printed, Type, __VA_ARGS__)
/// The same for a call that no batch can hold.
#define FLOW(Type, ...) MOVE_AS(false, printed, Type, __VA_ARGS__)
/// The general form. `show(twin, result)` gives the text that is compared.
#define MOVE_AS(batchable, show, Type, ...)                                                     \
  make_move<batchable>(                                                                         \
      #Type "." #__VA_ARGS__, [](const Client& on, const Roll& r) { return Type(on, r.name); }, \
      [=](const auto& view, [[maybe_unused]] const Roll& r) { return view.__VA_ARGS__; }, show)

namespace redgrid::test {

/// How a twin makes its calls. Only `alone` waits for each before it makes the next.
enum class Way { alone, async, pipelined, atomic };

/// A client with a copy of every object.
struct Twin {
  Way way;
  std::string prefix;
  Client client;
  std::optional<Batch> batch{};

  /// Runs a raw command on the key of the object called `name`.
  void raw(const char* command, const std::string& name, const auto&... words) const {
    client.command(command, prefix + name, words...);
  }
};

/// The random arguments of one call. The small ones repeat often.
struct Roll {
  std::string name;
  int key = 0;
  int value = 0;
  int other = 0;
  int wide = 0;
  /// The call's place in its round.
  std::size_t turn = 0;

  [[nodiscard]] auto among(const auto& choices) const {
    return choices.at(static_cast<std::size_t>(wide) % choices.size());
  }
};

/// Waits for a call, and describes its result or throws its error.
using Outcome = std::function<std::string()>;

struct Move {
  const char* text;
  std::function<Outcome(Twin&, const Roll&)> make;
  bool batchable = false;
};

inline constexpr auto printed = [](Twin&, const auto& result) {
  return ::testing::PrintToString(result);
};

std::string describe(Twin& twin, const auto& show, const auto& take) {
  if constexpr (std::is_void_v<decltype(take())>) {
    take();
    return "done";
  } else {
    return show(twin, take());
  }
}

template <class T>
Outcome outcome_of(Twin& twin, Future<T> future, auto show) {
  return [&twin, show, shared = std::make_shared<Future<T>>(std::move(future))] {
    return describe(twin, show, [&] { return shared->get(); });
  };
}

template <bool Batchable>
Move make_move(const char* text, auto open, auto call, auto show) {
  const auto make = [=](Twin& twin, const Roll& roll) -> Outcome {
    const auto object = open(twin.client, roll);
    if (twin.way == Way::alone) {
      return [result = describe(twin, show, [&] { return call(object, roll); })] { return result; };
    }
    if constexpr (Batchable) {
      if (twin.batch) return outcome_of(twin, call(object.in(*twin.batch), roll), show);
    }
    return outcome_of(twin, call(object.async(), roll), show);
  };
  return {text, make, Batchable};
}

/// Makes the same random calls on twin objects, one at a time and in each way that merges them.
/// Every result, every error code and the stored data must agree. `--gtest_random_seed` varies it.
class Twins : public ObjectTest {
 protected:
  using Names = std::vector<std::string>;
  using Moves = std::vector<Move>;
  using Scene = std::function<void(Twin&)>;
  struct Step {
    const Move* move;
    Roll roll;
  };
  using Steps = std::vector<Step>;

  /// More calls than one merged command can hold.
  static constexpr std::size_t flood_size = 1010;

  Twins();

  /// Plays rounds of short runs on all `names`, each from a fresh `scene`, and then a flood of each
  /// move on the first name.
  void play(const Names& names, const Scene& scene, const Moves& moves);

  /// Deletes everything, and sets the scene for each twin.
  void reset(const Scene& scene);
  void for_each_twin(const Scene& action);
  /// Leaves out the twins that use batches.
  void without_batches();
  /// `count` calls of one move.
  Steps run_of(const Move& move, const std::string& name, std::size_t count);
  void compare(const Steps& steps);
  /// Also expects that the calls merged, except when made alone.
  void compare_merged(const Steps& steps);

  /// Parts of the names of keys that hold unique ids, and of which only the size is compared.
  Names sized_only;
  /// Likewise, of keys that are named or laid out by request, and so left out.
  Names ignored{"receipt", "tombstone"};
  /// The errors that the test must have met.
  void expect_errors(const std::vector<Errc>& codes) const;

 private:
  struct Record {
    std::vector<std::string> outcomes;
    std::int64_t server_commands = 0;
    std::int64_t script_runs = 0;
    std::uint64_t requests = 0;
  };

  std::size_t below(std::size_t limit) { return random_() % limit; }
  Record perform(Twin& twin, const Steps& steps);
  std::vector<Record> agreeing_records(const Steps& steps);
  [[nodiscard]] std::int64_t server_commands() const;
  [[nodiscard]] std::int64_t script_runs() const;
  [[nodiscard]] std::string stored_data(const Twin& twin, const Names& keys) const;

  std::mt19937 random_;
  std::deque<Twin> twins_;
  std::vector<Errc> errors_;
};

}  // namespace redgrid::test
