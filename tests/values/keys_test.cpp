#include <optional>
#include <set>
#include <string>
#include <vector>

#include <redgrid/values/bucket.hpp>
#include <redgrid/values/keys.hpp>

#include "support/failures.hpp"

namespace redgrid::test {
namespace {

using Names = std::set<std::string>;

class Keys : public ObjectTest {
 protected:
  static Names store(const Client& owner, const std::string& stem, int count) {
    Names names;
    Batch batch(owner);
    for (int i = 0; i < count; ++i) {
      RBucket<std::string>(owner, *names.insert(stem + std::to_string(i)).first).in(batch).set("");
    }
    batch.execute();
    return names;
  }

  static Names matching(const RKeys& among, std::string_view pattern) {
    Names names;
    for (const std::string& name : among.get_keys(pattern)) names.insert(name);
    return names;
  }

  [[nodiscard]] Client with_prefix(const std::string& prefix) const {
    Config own = config;
    own.key_prefix = prefix;
    return Client(own);
  }

  RKeys keys{client};
};

TEST_F(Keys, ScansCountsAndDeletesOnEveryMaster) {
  const Names users = store(client, "user:", 3500);
  const Names jobs = store(client, "job:", 30);
  EXPECT_EQ(matching(keys, "user:*"), users);
  EXPECT_EQ(keys.count(), 3530);
  EXPECT_GE(RKeys(with_prefix("")).count(), 3530);
  EXPECT_EQ(keys.async().count("job:?").get(), 10);
  EXPECT_EQ(keys.async().delete_by_pattern("user:*").get(), 3500);
  EXPECT_EQ(matching(keys, "*"), jobs);
}

TEST_F(Keys, CountsAndDeletesNamesOfAnySlots) {
  Names names = store(client, "a", 1200);
  names.insert("ab}sent");
  EXPECT_EQ(keys.count_exists(names), 1200);
  EXPECT_EQ(keys.get_type("a0"), "string");
  EXPECT_EQ(keys.del(names), 1200);
  EXPECT_EQ(keys.get_type("a0"), std::nullopt);
  EXPECT_EQ(keys.del({}), 0);
}

TEST_F(Keys, ThePrefixIsNoPattern) {
  for (const char* odd : {"*", "?", "[x]", "\\x"}) {
    SCOPED_TRACE(odd);
    const Client own = with_prefix(key(odd));
    const Names names = store(own, "mine", 3);
    store(client, "xother", 3);
    EXPECT_EQ(matching(RKeys(own), "*"), names);
    EXPECT_EQ(RKeys(own).delete_by_pattern("*"), 3);
    EXPECT_EQ(stored_keys().size(), 3);
  }
}

TEST_F(Keys, EveryScannedNameLeadsBackToItsKey) {
  client.command("SET", key(key("twice")), "");
  client.command("SET", key(""), "");
  EXPECT_EQ(keys.del(matching(keys, "*")), 2);
}

}  // namespace
}  // namespace redgrid::test
