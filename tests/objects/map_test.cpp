#include <algorithm>
#include <atomic>
#include <cstdint>
#include <limits>
#include <list>
#include <map>
#include <ranges>
#include <stdexcept>

#include <redgrid/collections/map.hpp>

#include "objects/fixture.hpp"

namespace redgrid::test {
namespace {

using Counts = std::map<std::string, int>;

struct Map : Fixture {
  RMap<std::string, int> map{client, "map"};

  [[nodiscard]] Counts stored() const { return map.read_all_map<Counts>(); }

  [[nodiscard]] Counts fill(int count) const {
    Counts entries;
    for (int i = 0; i < count; ++i) entries["key" + std::to_string(i)] = i;
    map.put_all(entries);
    return entries;
  }
};

/// Has no default and cannot be copied.
struct Token {
  explicit Token(std::string_view text) : name(std::make_unique<std::string>(text)) {}
  std::unique_ptr<std::string> name;
};

struct TokenCodec {
  static std::string encode(const Token& token) {
    if (token.name->empty()) throw std::invalid_argument("a token needs a name");
    return '#' + *token.name;
  }
  static Token decode(std::string_view bytes) { return Token(bytes.substr(1)); }
};

TEST_F(Map, IsOneHashOfEncodedKeysAndValues) {
  map.fast_put("a", -12);
  EXPECT_EQ(texts(client.command("HGETALL", key("map"))), (Strings{"a", "-12"}));
  EXPECT_EQ(stored_keys(), Strings{key("map")});
  EXPECT_EQ(pttl(key("map")), -1);

  client.command("HSET", key("map"), "b", "7");
  EXPECT_EQ(map.get("b"), 7);
  EXPECT_EQ(map.value_size("a"), 3);
}

TEST_F(Map, TakesItsCodecFromTheClientOrTheHandle) {
  config.codec = Codec::typed_json;
  const Client json = connect();
  using Texts = RMap<std::string, std::string>;
  Texts(json, "map").fast_put("client", "v");
  Texts(json, "map", Codec::plain).fast_put("handle", "v");
  Texts(json, "map", {Codec::plain, Codec::kryo}).fast_put("each", "abc");

  EXPECT_EQ(texts(client.command("HMGET", key("map"), "\"client\"", "handle", "each")),
            (Strings{"\"v\"", "v", "\x03\x61\x62\xe3"}));
}

TEST_F(Map, HoldsValuesThatCanOnlyMove) {
  const RMap<int, Token> tokens(client, "map", TokenCodec());
  EXPECT_FALSE(tokens.put(1, Token("a")));
  EXPECT_EQ(client.command("HGET", key("map"), "1").text(), "#a");
  EXPECT_EQ(*tokens.async().get(1).get().value().name, "a");
  EXPECT_EQ(*tokens.get_or_default(2, Token("none")).name, "none");
  EXPECT_EQ(*tokens.get_all({1}).at(1).name, "a");
  EXPECT_EQ(*tokens.read_all_map().at(1).name, "a");
  EXPECT_EQ(*tokens.begin()->second.name, "a");
  const auto twice = [](Token old) { return Token(*old.name + *old.name); };
  EXPECT_EQ(*tokens.compute_if_present(1, twice).value().name, "aa");
  const auto newer = [](Token /*old*/, const Token& given) { return Token(*given.name); };
  EXPECT_EQ(*tokens.merge(2, Token("b"), newer).value().name, "b");
}

TEST_F(Map, AValueThatCannotBeEncodedFailsAtTheCallAndWritesNothing) {
  const RMap<int, Token> tokens(client, "map", TokenCodec());
  std::map<int, Token> pairs;
  pairs.emplace(1, "fine");
  pairs.emplace(2, "");
  EXPECT_FAILS(Errc::encode_failed, tokens.async().put_all(pairs));
  EXPECT_FAILS(Errc::encode_failed, tokens.compute_if_absent(1, [] { return Token(""); }));
  EXPECT_FALSE(tokens.exists());

  const std::string message = message_of([&] { return tokens.put(1, Token("")); });
  EXPECT_TRUE(mentions(message, "RMap \"" + key("map")));
  EXPECT_TRUE(mentions(message, "std::invalid_argument"));
}

TEST_F(Map, AValueThatCannotBeDecodedIsReportedAndKept) {
  client.command("HSET", key("map"), "a", "junk");
  EXPECT_TRUE(mentions(message_of([&] { return map.get("a"); }), "RMap \"" + key("map")));
  EXPECT_FAILS(Errc::decode_failed, map.begin());
  EXPECT_FAILS(Errc::decode_failed, map.compute("a", [](auto) { return 1; }));
  EXPECT_EQ(client.command("HGET", key("map"), "a").text(), "junk");
}

TEST_F(Map, KeysAndValuesMayBeAnyBytes) {
  const RMap<std::string, std::string> bytes(client, "map");
  std::string every_byte;
  for (int byte = 0; byte < 256; ++byte) every_byte += static_cast<char>(byte);

  for (const std::string& text : {std::string(), every_byte, std::string("\r\n$-1\r\n")}) {
    EXPECT_EQ(bytes.put(text, text), std::nullopt);
    EXPECT_EQ(bytes.put_if_absent(text, "other"), text);
    EXPECT_TRUE(bytes.contains_value(text));
    EXPECT_TRUE(bytes.replace(text, text, text));
    EXPECT_EQ(bytes.remove(text), text);
  }
}

TEST_F(Map, CarriesLargeValues) {
  const RMap<int, std::string> blobs(client, "map");
  std::string blob(std::size_t{3} << 20U, 'x');
  for (std::size_t i = 0; i < blob.size(); i += 997) blob[i] = static_cast<char>(i);

  blobs.fast_put(1, blob);
  auto during = blobs.async().put(1, "small");
  auto after = blobs.async().put(1, blob);
  EXPECT_TRUE(during.get() == blob);
  EXPECT_EQ(after.get(), "small");
  EXPECT_TRUE(blobs.get(1) == blob);
}

TEST_F(Map, BulkCallsTakeAnyRangeAndFillAnyContainer) {
  map.put_all({{"a", 1}, {"b", 2}});
  map.put_all(std::list<std::pair<std::string_view, short>>{{"c", 3}});
  map.put_all(std::views::iota(4, 6) |
              std::views::transform([](int i) { return std::pair(std::to_string(i), i); }));
  EXPECT_EQ(stored(), (Counts{{"a", 1}, {"b", 2}, {"c", 3}, {"4", 4}, {"5", 5}}));

  using Pairs = std::vector<std::pair<std::string, int>>;
  EXPECT_EQ(map.get_all<Pairs>({"c", "absent", "a"}), (Pairs{{"c", 3}, {"a", 1}}));
  EXPECT_EQ(map.get_all(std::array{"b"}).at("b"), 2);
  EXPECT_EQ(map.fast_remove_all({"a", "a", "absent"}), 1);

  const RMap<std::string, int> copy(client, "copy");
  copy.put_all(map);
  EXPECT_EQ(copy.read_all_map<Counts>(), stored());
}

TEST_F(Map, BulkCallsHaveNoSmallLimit) {
  const Counts entries = fill(10'000);
  EXPECT_TRUE(map.get_all<Counts>(entries | std::views::keys) == entries);
  EXPECT_TRUE(map.contains_value(9'999));
  EXPECT_FALSE(map.contains_value(10'000));
  EXPECT_EQ(map.fast_remove_all(entries | std::views::keys), entries.size());
}

TEST_F(Map, IteratesOverEveryPage) {
  EXPECT_TRUE(map.begin() == map.end());
  // One page, one piece, and many pages.
  for (const int size : {150, 2'500, 17'000}) {
    const Counts entries = fill(size);
    Counts seen;
    for (const auto& [name, value] : map) ASSERT_TRUE(seen.emplace(name, value).second) << name;
    EXPECT_TRUE(seen == entries) << size;
  }
}

TEST_F(Map, IsAnInputRangeThatPromisesNoSize) {
  // Adaptors count to a size instead of looking for the end, and others may remove entries.
  static_assert(std::ranges::input_range<const decltype(map)>);
  static_assert(!std::ranges::sized_range<const decltype(map)>);
  static_cast<void>(fill(10));
  EXPECT_EQ(std::ranges::distance(map | std::views::take(3)), 3);
  EXPECT_EQ(std::ranges::count(map | std::views::values, 7), 1);
}

TEST_F(Map, ScansInPagesOfAnySize) {
  const Counts entries = fill(600);
  for (const std::size_t size : {std::size_t{0}, std::size_t{100}, SIZE_MAX}) {
    Counts seen;
    Page<std::pair<std::string, int>> page;
    do {
      page = map.async().scan(page.next, size).get();
      seen.insert(page.items.begin(), page.items.end());
    } while (!page.last());
    EXPECT_TRUE(seen == entries) << size;
  }
}

TEST_F(Map, AddsIntegersExactly) {
  const RMap<std::string, std::int64_t> counts(client, "map");
  constexpr auto most = std::numeric_limits<std::int64_t>::max();
  EXPECT_EQ(counts.add_and_get("n", most - 1), most - 1);
  EXPECT_EQ(counts.add_and_get("n", 1), most);
  EXPECT_FAILS(Errc::server_error, counts.add_and_get("n", 1));
  EXPECT_EQ(counts.add_and_get("n", -most), 0);
}

TEST_F(Map, AddsFloatingPointNumbers) {
  const RMap<std::string, double> sums(client, "map");
  EXPECT_EQ(sums.add_and_get("x", 1.5), 1.5);
  EXPECT_EQ(sums.add_and_get("x", 1e10), 1e10 + 1.5);
  EXPECT_FAILS(Errc::server_error, sums.add_and_get("x", std::numeric_limits<double>::infinity()));
  EXPECT_EQ(sums.get("x"), 1e10 + 1.5);
}

TEST_F(Map, AddingNeedsDecimalText) {
  const RMap<std::string, int> kryo(client, "map", Codec::kryo);
  EXPECT_FAILS(Errc::invalid_argument, kryo.add_and_get("n", 1));
  EXPECT_FALSE(kryo.exists());
}

TEST_F(Map, ComputeSetsChangesAndRemoves) {
  const auto next = [](std::optional<int> old) { return old.value_or(0) + 1; };
  const auto none = [](std::optional<int>) { return std::nullopt; };
  EXPECT_EQ(map.compute("a", none), std::nullopt);
  EXPECT_EQ(map.compute("a", next), 1);
  EXPECT_EQ(map.async().compute("a", next).get(), 2);
  EXPECT_EQ(stored(), (Counts{{"a", 2}}));
  EXPECT_EQ(map.compute("a", none), std::nullopt);
  EXPECT_EQ(stored_keys(), Strings());
}

TEST_F(Map, ConditionalComputesCallTheirFunctionOnlyWhenItApplies) {
  const auto never = [](auto...) -> int { throw std::logic_error("called"); };
  EXPECT_EQ(map.compute_if_present("a", never), std::nullopt);
  EXPECT_EQ(map.compute_if_absent("a", [] { return std::nullopt; }), std::nullopt);
  EXPECT_EQ(map.async().compute_if_absent("a", [] { return 1; }).get(), 1);
  EXPECT_EQ(map.compute_if_absent("a", never), 1);
  EXPECT_EQ(map.async().compute_if_present("a", std::negate()).get(), -1);
  EXPECT_EQ(map.merge("b", 5, never), 5);
  EXPECT_EQ(map.async().merge("b", 3, std::minus()).get(), 2);
  EXPECT_EQ(map.merge("a", 0, [](int, int) { return std::nullopt; }), std::nullopt);
  EXPECT_EQ(stored(), (Counts{{"b", 2}}));
}

TEST_F(Map, ComputePassesOnWhatItsFunctionThrows) {
  map.fast_put("a", 1);
  const auto refuse = [](auto) -> int { throw std::domain_error("no"); };
  EXPECT_THROW(map.compute("a", refuse), std::domain_error);
  EXPECT_THROW(map.async().compute("a", refuse).get(), std::domain_error);
  EXPECT_EQ(map.async().compute("a", refuse).result().error().errc(), Errc::callback_failed);
  EXPECT_EQ(map.get("a"), 1);
}

TEST_F(Map, ComputeRunsAgainAfterAConflict) {
  std::vector<std::optional<int>> seen;
  const auto interfere_once = [&](std::optional<int> old) {
    seen.push_back(old);
    if (!old) map.fast_put("a", 10);
    return old.value_or(0) + 1;
  };
  EXPECT_EQ(map.async().compute("a", interfere_once).get(), 11);
  EXPECT_EQ(seen, (std::vector<std::optional<int>>{std::nullopt, 10}));
  EXPECT_TRUE(eventually([&] { return stored_keys() == Strings{key("map")}; }));
}

TEST_F(Map, ComputeWaitsForTheEntryLockThatJavaHolds) {
  // Java treats it as an object's name, so it gets the prefix once more.
  const std::string entry_lock = key('{' + key("map") + "}:BhA5LsZVetaLy1jDRVlHJg:lock");
  client.command("HSET", entry_lock, "java:1", 1);
  config.recheck_interval = 10ms;
  const RMap<std::string, int> eager(connect(), "map");

  auto merged = eager.async().merge("abc", 1, std::plus());
  auto cancelled = eager.async().merge("abc", 100, std::plus());
  EXPECT_EQ(eager.merge("other", 1, std::plus()), 1);
  EXPECT_TRUE(keeps_waiting(merged));
  cancelled.cancel();
  EXPECT_FALSE(cancelled.result());

  map.fast_put("abc", 10);
  client.command("DEL", entry_lock);
  EXPECT_EQ(merged.get(), 11);
}

TEST_F(Map, ConcurrentMergesLoseNoUpdate) {
  const std::array maps{map, RMap<std::string, int>(connect(), "map")};
  in_parallel(4, [&](std::size_t index) {
    const auto& own = maps.at(index % 2);
    std::vector<Future<std::optional<int>>> started;
    for (int i = 0; i < 15; ++i) {
      own.merge("n", 1, std::plus());
      started.push_back(own.async().merge("n", 1, std::plus()));
    }
    for (auto& future : started) future.get();
  });
  EXPECT_EQ(map.get("n"), 120);
}

TEST_F(Map, OneOfManyRacersPutsTheAbsentKey) {
  std::atomic<int> wins = 0;
  in_parallel(8, [&](int racer) {
    for (int i = 0; i < 50; ++i) wins += map.put_if_absent(std::to_string(i), racer) ? 0 : 1;
  });
  EXPECT_EQ(wins, 50);
}

}  // namespace
}  // namespace redgrid::test
