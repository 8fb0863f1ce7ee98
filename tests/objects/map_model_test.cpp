#include <algorithm>
#include <map>
#include <ranges>

#include <redgrid/collections/map.hpp>

#include "objects/trial.hpp"

namespace redgrid::test {
namespace {

using Entries = std::map<int, int>;
using Keys = std::vector<int>;
using Old = std::optional<int>;

const std::string junk = "junk";

/// Keeps values as text, so that one can be junk. A write happens even if its answer is that.
class MapModel : public KeyModel<std::map<int, std::string>> {
 public:
  Old get(int key) { return decoded(find(key)); }
  int get_or_default(int key, int fallback) { return get(key).value_or(fallback); }
  bool contains(int key) { return items().contains(key); }
  bool contains_key(int key) { return contains(key); }
  bool contains_value(int value) {
    return std::ranges::count(items() | std::views::values, std::to_string(value)) > 0;
  }
  std::size_t value_size(int key) { return find(key).value_or("").size(); }

  void fast_put(int key, const std::string& text) { items()[key] = text; }
  void fast_put(int key, int value) { fast_put(key, std::to_string(value)); }
  bool fast_put_if_absent(int key, int value) { return set_if(!contains(key), key, value); }
  bool fast_replace(int key, int value) { return set_if(contains(key), key, value); }
  bool fast_remove(int key) { return items().erase(key) > 0; }
  bool replace(int key, int expected, int value) { return set_if(is(key, expected), key, value); }
  bool remove(int key, int expected) { return is(key, expected) && fast_remove(key); }

  Old put(int key, int value) {
    return before(key, [&] { fast_put(key, value); });
  }
  Old put_if_absent(int key, int value) {
    return before(key, [&] { fast_put_if_absent(key, value); });
  }
  Old replace(int key, int value) {
    return before(key, [&] { fast_replace(key, value); });
  }
  Old remove(int key) {
    return before(key, [&] { fast_remove(key); });
  }

  int add_and_get(int key, int delta) {
    if (find(key) == junk) throw Error(Errc::server_error, "");
    const int sum = get_or_default(key, 0) + delta;
    fast_put(key, sum);
    return sum;
  }

  void put_all(const Entries& entries) {
    for (const auto& [key, value] : entries) fast_put(key, value);
  }
  template <class Out>
  Out get_all(const Keys& keys) {
    Out found;
    for (const int key : keys) {
      if (const Old value = get(key)) found[key] = *value;
    }
    return found;
  }
  std::size_t fast_remove_all(const Keys& keys) {
    std::size_t removed = 0;
    for (const int key : keys) removed += items().erase(key);
    return removed;
  }

  Keys read_all_keys() {
    const auto keys = items() | std::views::keys;
    return {keys.begin(), keys.end()};
  }
  std::vector<int> read_all_values() {
    std::vector<int> values;
    for (const auto& entry : read_all_map<Entries>()) values.push_back(entry.second);
    return values;
  }
  template <class Out>
  Out read_all_map() {
    return get_all<Out>(read_all_keys());
  }

 private:
  using Text = std::optional<std::string>;

  static Old decoded(const Text& text) {
    if (text == junk) throw Error(Errc::decode_failed, "");
    return text ? Old(std::stoi(*text)) : std::nullopt;
  }
  Text find(int key) { return contains(key) ? Text(items().at(key)) : std::nullopt; }
  bool is(int key, int value) { return find(key) == std::to_string(value); }
  bool set_if(bool condition, int key, int value) {
    if (condition) fast_put(key, value);
    return condition;
  }
  Old before(int key, const std::function<void()>& change) {
    const Text old = find(key);
    change();
    return decoded(old);
  }
};

struct MapTrial : Trial {
  MapTrial() { ordered = false; }

  /// Draws the arguments of the next call, from so few that they often match.
  void draw() {
    k = below(10);
    v = below(3);
    w = below(3);
    keys.clear();
    entries.clear();
    for (int left = below(4); left > 0; --left) entries[keys.emplace_back(below(10))] = below(3);
  }

  Moves drawing(Moves moves) {
    for (auto& move : moves) move = [this, move] { draw(), move(); };
    return moves;
  }

  RMap<int, int> map{client, "map"};
  RMap<int, std::string> raw{client, "map"};
  MapModel model;
  int k = 0, v = 0, w = 0;
  Keys keys;
  Entries entries;

  const Moves merging = drawing({
      [this] { STEP(map, put(k, v)); },
      [this] { STEP(map, get(k)); },
      [this] { STEP(map, replace(k, v, w)); },
      [this] { STEP(map, fast_put(k, v)); },
      [this] { STEP(map, put_all(entries)); },
      [this] { STEP(map, remove(k, v)); },
      [this] { STEP(map, fast_replace(k, v)); },
      [this] { STEP(map, replace(k, v)); },
      [this] { STEP(map, put_if_absent(k, v)); },
      [this] { STEP(map, remove(k)); },
  });
};

TEST_P(MapTrial, MatchesAStandardMap) {
  Moves moves = drawing({
      [&] { STEP(map, get_or_default(k, -1)); },
      [&] { STEP(map, contains(k)), STEP(map, contains_key(w)); },
      [&] { STEP(map, contains_value(v)), STEP(map, value_size(k)); },
      [&] { STEP(map, size()), STEP(map, empty()), STEP(map, exists()); },
      [&] { STEP(map, fast_put_if_absent(k, v)); },
      [&] { STEP(map, fast_remove(k)); },
      [&] { STEP(map, add_and_get(k, v - 1)); },
      [&] { STEP(map, template get_all<Entries>(keys)); },
      [&] { STEP(map, fast_remove_all(keys)); },
      [&] { STEP(map, read_all_keys()), STEP(map, read_all_values()); },
      [&] { STEP(map, template read_all_map<Entries>()); },
      [&] { v == 0 ? STEP(raw, fast_put(k, junk)) : STEP(map, get(k)); },
      [&] { k == 0 ? STEP(client, command("SET", key("map"), "text")) : STEP(map, get(k)); },
      [&] { model.foreign() || k == 0 ? STEP(map, del()) : STEP(map, get(k)); },
      [&] { model.foreign() || k == 0 ? STEP(map, clear()) : STEP(map, get(k)); },
  });
  moves.insert(moves.end(), merging.begin(), merging.end());
  play(moves);
}

INSTANTIATE_TEST_SUITE_P(Seed, MapTrial, ::testing::Values(1, 2, 3));

struct MapFlood : MapTrial {};

TEST_P(MapFlood, MatchesAStandardMap) {
  for (const auto& move : merging) flood(move);
}

INSTANTIATE_TEST_SUITE_P(Seed, MapFlood, ::testing::Values(1));

}  // namespace
}  // namespace redgrid::test
