#include <random>

#include <redgrid/error.hpp>

#include "config/config_test.hpp"

namespace redgrid::test {
namespace {

class Syntax : public ConfigTest {
 protected:
  static std::string replaced(std::string_view text, char old_text, std::string_view new_text) {
    std::string result;
    for (const char c : text) result += c == old_text ? new_text : std::string_view(&c, 1);
    return result;
  }

  static std::string repeated(std::string_view text, int times) {
    return replaced(std::string(static_cast<std::size_t>(times), '.'), '.', text);
  }

  const std::string server = "singleServerConfig:\n  address: redis://a:1\n";
  const std::vector<std::string> samples{
      server + "  password: pw\ncodec: !<org.redisson.client.codec.StringCodec> {}\n",
      "spring:\n  redis:\n    password: ${PW:pw}\n---\nspring.redis.cluster.nodes:\n  - a:1\n",
      "spring.redis.password=pw\n#---\nspring.profiles=!other\nspring.redis.host=a\n"};
};

TEST_F(Syntax, MarksLineEndsCommentsAndSpacingChangeNothing) {
  for (const std::string& text : samples) {
    const std::string expected = printed(read(text));
    for (const std::string& variant :
         {"\xef\xbb\xbf" + text, replaced(text, '\n', "\r\n"), replaced(text, '\n', "\r"),
          replaced(text, '\n', " \t\n\n"), replaced(text, '\n', "\n  # a=b: ${C}\n"),
          replaced(text, '=', " \t= "), text.substr(0, text.size() - 1)}) {
      const Config config = read(variant);
      EXPECT_EQ(printed(config), expected) << variant;
      EXPECT_EQ(config.password.reveal(), "pw") << variant;
    }
  }
}

TEST_F(Syntax, PropertiesHaveEscapesAndContinuations) {
  const Config config = read(R"(
! A comment does not continue. \
spring.redis.cluster.nodes = a:1,\
    b:2
spring.redis.username=first
spring.redis.username=\u00e9\ud83d\ude00\\
spring.redis.password=\ a\t\=#:\  )");
  EXPECT_EQ(config.addresses, (Addresses{{"a", 1}, {"b", 2}}));
  EXPECT_EQ(config.username, "é😀\\");
  EXPECT_EQ(config.password.reveal(), " a\t=#: ");

  expect_refused("\nspring.redis.password=\\uopensesame", {"line 2", "four hex digits"});
  expect_refused("spring.redis.password=\\ud83dopensesame", {"surrogate"});
  expect_refused("spring.redis.password=opensesame\xe9", {"password", "UTF-8"});
}

TEST_F(Syntax, TheNameDecidesOnlyWhereTheTextCouldBeEither) {
  const auto password = [&](const std::string& name, const std::string& text) {
    return Config::from_file(write(name, text)).password.reveal();
  };
  EXPECT_EQ(password("a.yml", "spring.redis.password: a #b"), "a");
  EXPECT_EQ(password("a.properties", "spring.redis.password: a #b"), "a #b");
  EXPECT_EQ(password("a.yml", "spring.redis.password=a #b"), "a #b");
  EXPECT_EQ(password("a.properties", "spring:\n  redis.password: a #b"), "a");
}

TEST_F(Syntax, YamlHasAliasesAndMergeKeys) {
  const Config config = read(R"(
shared: &shared {host: a, port: 1, password: &pw secret}
spring.redis:
  port: 2
  <<: *shared
  username: *pw
)");
  EXPECT_EQ(config.addresses, (Addresses{{"a", 2}}));
  EXPECT_EQ(config.username, "secret");
  expect_refused(server + "  address: redis://b:1", {"line 3", "twice"});
}

TEST_F(Syntax, ASlipAroundAPasswordDoesNotShowIt) {
  for (const std::string& start : {server, std::string("spring.redis:\n  host: a\n")}) {
    for (const char* slip :
         {"password: !opensesame", "password: *opensesame", "password:opensesame",
          "password opensesame", "password=opensesame", "opensesame", "password: {opensesame}",
          "password: [opensesame]", "password: \"\\opensesame\"", "password: a: opensesame",
          "password: 'a'opensesame", "password: @opensesame", "password: \"opensesame"}) {
      expect_refused(start + "  " + slip + "\n  database: 1\n", {"settings\" line "});
    }
  }
  expect_refused("spring.redis.host=a\nspring.redis.passwordopensesame", {"line 2"});
}

TEST_F(Syntax, SpacingThatWouldChangeTheMeaningIsRefused) {
  const std::string start = "spring.redis.host: a\n---\n";
  expect_refused(start + "spring.redis:\n\u00a0\u00a0port: 1", {"line 4", "no-break space"});
  expect_refused("spring.redis.password=\u00a0opensesame", {"line 1", "no-break space"});
  expect_refused(start + "spring.redis:\n  port:1", {"line 3", "a colon and a space"});
  expect_refused(start + "spring.config.activate:\n  on-profile:a", {"line 3", "activate"});
  expect_refused(server + "\tdatabase: 1", {"line 3", "tabs"});
}

TEST_F(Syntax, AFileThatIsNoneOfTheseIsRefused) {
  const std::string folder = write("a", "").append("/..");
  expect_refused([&] { Config::from_file(folder); }, {"cannot use", folder});
  expect_refused("", {"no Redis settings"});
  expect_refused("hello", {"neither"});
  expect_refused("a: b\n---\n,", {"invalid YAML"});
  expect_refused(std::string("\xff\xfes\0p\0", 6), {"UTF-8"});
}

TEST_F(Syntax, InputPastALimitIsRefused) {
  EXPECT_EQ(read(server + std::string((1U << 20U) - server.size(), '#')).addresses.size(), 1U);
  expect_refused(server + std::string(1U << 20U, '#'), {"1 MiB"});
  expect_refused("a: " + repeated("[", 100) + repeated("]", 100), {"64 levels"});
  expect_refused("a: &a [*a]", {"64 levels"});
  expect_refused("a: &a {<<: *a}", {"64 levels"});

  std::string aliases = "a0: &a0 x\n";
  std::string placeholders = "spring.redis.host=${a9}\na0=\n";
  for (int level = 1; level < 10; ++level) {
    const std::string name = 'a' + std::to_string(level);
    const std::string lower = 'a' + std::to_string(level - 1);
    aliases.append(name).append(": &").append(name).append(" [");
    aliases.append(repeated('*' + lower + ", ", 9)).append("]\n");
    placeholders.append(name).append("=").append(repeated("${" + lower + '}', 9)).append("\n");
  }
  expect_refused(aliases, {"100000 values"});
  expect_refused(placeholders, {"10000 placeholders"});

  const std::string large(500'000, 'x');
  expect_refused("a: &a " + large + "\nb: [" + repeated("*a, ", 50) + ']', {"8 MiB"});
  expect_refused("a=" + large + "\nspring.redis.host=" + repeated("${a}", 50), {"8 MiB"});
  expect_refused("%TAG ! " + large + "\n---\n" + repeated("- !a b\n", 50), {"8 MiB"});
  set_env("LARGE", large);
  expect_refused(server + repeated("# ${LARGE}\n", 3), {"1 MiB"});
}

TEST_F(Syntax, ADamagedFileIsReadOrRefusedButNothingWorse) {
  constexpr std::string_view noise = "\n\t :=#-!&*[]{}<>$\\'\",?|%\xff";
  std::mt19937 random(1);
  int refused = 0;
  for (std::size_t round = 0; round < 300; ++round) {
    std::string text = samples[round % samples.size()];
    for (std::size_t edit = 0; edit <= round % 4; ++edit) {
      const std::size_t at = random() % text.size();
      const std::size_t erased = random() % 2;
      text.replace(at, erased, 1, noise[random() % noise.size()]);
    }
    try {
      static_cast<void>(read(text));
    } catch (const Error& error) {
      EXPECT_EQ(error.errc(), Errc::invalid_config) << text;
      EXPECT_NE(std::string_view(error.what()).find("settings\""), std::string_view::npos) << text;
      ++refused;
    }
  }
  EXPECT_GT(refused, 150);
}

}  // namespace
}  // namespace redgrid::test
