#include "config/config_test.hpp"

namespace redgrid::test {
namespace {

class SpringProfiles : public ConfigTest {
 protected:
  [[nodiscard]] int database(const std::string& text,
                             const std::vector<std::string>& profiles = {}) const {
    return read(text, profiles).database;
  }

  /// Database 0, or 1 when `condition` holds.
  static std::string gated(const std::string& condition) {
    return "spring.redis.database=0\n#---\nspring.redis.database=1\n" + condition + '\n';
  }
  static std::string on_profile(const std::string& expression) {
    return gated("spring.config.activate.on-profile=" + expression);
  }
};

TEST_F(SpringProfiles, TheArgumentOutranksTheEnvironmentOutranksTheFile) {
  const std::string text = R"(
spring.profiles.active: one
spring.redis.database: 0
---
spring.config.activate.on-profile: one
spring.redis.database: 1
---
spring:
  profiles: two
  redis.database: 2
---
spring.config.activate.on-profile: [three, other]
spring.redis.database: 3
)";
  EXPECT_EQ(database(text), 1);
  set_env("SPRING_PROFILES_ACTIVE", "two, only-for-beans");
  EXPECT_EQ(database(text), 2);
  EXPECT_EQ(database(text, {"three", "one"}), 3);
  EXPECT_EQ(database(text, {"default"}), 0);
  expect_refused([&] { static_cast<void>(read(text, {"trhee"})); }, {"did you mean \"three\"?"});
}

TEST_F(SpringProfiles, ExpressionsAreEvaluated) {
  EXPECT_EQ(database(on_profile("default")), 1);
  set_env("SPRING_PROFILES_ACTIVE", "a,b");
  for (const char* holds : {"a", "!c", "a & b", "c|b", "a & !(c | d)", "c, a"}) {
    EXPECT_EQ(database(on_profile(holds)), 1) << holds;
  }
  for (const char* fails : {"c", "default", "!a", "a & c", "!(a | c)"}) {
    EXPECT_EQ(database(on_profile(fails)), 0) << fails;
  }
  for (const char* malformed : {"a & b | c", "(a", "a b", "a &"}) {
    expect_refused(on_profile(malformed), {"line 4", "on-profile", "expression"});
  }
}

TEST_F(SpringProfiles, GroupsIncludesAndDefaultsActivateMore) {
  EXPECT_EQ(
      database("spring.profiles.group.a=b\nspring.profiles.group.b=a,c\n" + on_profile("c"), {"a"}),
      1);
  EXPECT_EQ(database("spring.profiles.include=c\n" + on_profile("c")), 1);
  EXPECT_EQ(database("spring.profiles.default=c\n" + on_profile("c")), 1);
  expect_refused("spring.profiles.active=@build@\n" + on_profile("c"), {"line 1", "name"});
}

TEST_F(SpringProfiles, OtherConditionsAreHonouredOrRefused) {
  const std::string text = gated("spring.config.activate.on-cloud-platform=kubernetes");
  EXPECT_EQ(database(text), 0);
  set_env("KUBERNETES_SERVICE_HOST", "anything");
  EXPECT_EQ(database(text), 1);
  expect_refused(gated("spring.config.activate.on-profiles=a"), {"did you mean", "on-profile?"});
  expect_refused(gated("spring.config.active.on-profile=a"), {"did you mean", "on-profile?"});
}

TEST_F(SpringProfiles, AProfilesFileOverridesTheMainOne) {
  const std::string main = write("application.yml", "spring.redis.cluster.nodes: [a, b]");
  write("application-eu.properties", "spring.redis.cluster.nodes[0]=eu");
  write("application-us.yaml", "spring.redis.cluster.nodes: us");
  EXPECT_EQ(Config::from_file(main).addresses.size(), 2U);
  EXPECT_EQ(Config::from_file(main, {"us", "eu"}).addresses, (Addresses{{"eu", 6379}}));
  EXPECT_EQ(Config::from_file(main, {"eu", "us"}).addresses, (Addresses{{"us", 6379}}));
}

TEST_F(SpringProfiles, AnImportOverridesItsDocument) {
  write(".env", "DATABASE=2");
  write("more.yml", "spring.redis.database: ${DATABASE}\nspring.config.import: settings");
  const std::string start = "spring.redis.database=1\nspring.config.import=";
  EXPECT_EQ(database(start + "classpath:more.yml,optional:absent.yml,optional:.env[.properties]"),
            2);
  expect_refused(start + "absent.yml", {"line 2", "absent.yml", "No such file"});
  expect_refused(start + "optional:configserver:http://a:opensesame@b", {"import", "local file"});
}

}  // namespace
}  // namespace redgrid::test
