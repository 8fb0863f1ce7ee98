#include "config/config_test.hpp"

namespace redgrid::test {
namespace {

class Environment : public ConfigTest {
 protected:
  static void expect_error(Words words) {
    expect_refused([] { Config::from_env(); }, words);
  }
};

TEST_F(Environment, WithoutVariablesTheDefaultsHold) {
  set_env("REDGRID_URL", "");
  set_env("REDGRID_SERVICE_HOST", "someone else's");
  EXPECT_EQ(printed(Config::from_env()), printed(Config{}));
}

TEST_F(Environment, OurUrlOrFileOutranksTheCommonUrl) {
  set_env("REDIS_URL", "redis://common");
  EXPECT_EQ(Config::from_env().addresses, (Addresses{{"common", 6379}}));
  set_env("REDGRID_CONFIG", write("a.properties", "spring.redis.host=filed"));
  EXPECT_EQ(Config::from_env().addresses, (Addresses{{"filed", 6379}}));
  set_env("REDGRID_URL", "redis://ours");
  expect_error({"REDGRID_URL", "REDGRID_CONFIG"});
  set_env("REDGRID_CONFIG", "");
  EXPECT_EQ(Config::from_env().addresses, (Addresses{{"ours", 6379}}));
}

TEST_F(Environment, SingleSettingsOverrideTheUrl) {
  const char* const url = "rediss+sentinel://old:old@a/m/1";
  set_env("REDGRID_URL", url);
  Config expected = Config::from_url(url);
  const auto set = [](const char* name, const char* text, auto& field, auto value) {
    set_env(name, text);
    field = value;
  };
  set("REDGRID_USERNAME", "ada", expected.username, "ada");
  set("REDGRID_DATABASE", "4", expected.database, 4);
  set("REDGRID_CLIENT_NAME", "api", expected.client_name, "api");
  set("REDGRID_LAZY_CONNECT", "1", expected.lazy_connect, true);
  set("REDGRID_CODEC", "typed-json", expected.codec, Codec::typed_json);
  set("REDGRID_KEY_PREFIX", "t:", expected.key_prefix, "t:");
  set("REDGRID_READ_FROM", "ANY", expected.read_from, ReadFrom::any);
  set("REDGRID_REPLICA_ACKS", "2", expected.replica_acks, 2U);
  set("REDGRID_TIMEOUT", "250", expected.timeout, 250ms);
  set("REDGRID_CONNECT_TIMEOUT", "2s", expected.connect_timeout, 2s);
  set("REDGRID_LOCK_WATCHDOG_TIMEOUT", "1m", expected.lock_watchdog_timeout, 60s);
  set("REDGRID_LOG_LEVEL", "info", expected.log_level, LogLevel::info);
  set("REDGRID_SENTINEL_USERNAME", "bo", expected.sentinel.username, "bo");
  set("REDGRID_SENTINEL_PASSWORD", "s", expected.sentinel.password, "s");
  set("REDGRID_TLS_VERIFY", "authority", expected.tls->verify, TlsConfig::Verify::authority);
  set("REDGRID_TLS_CA_FILE", "ca", expected.tls->ca_file, "ca");
  set("REDGRID_TLS_CA_PASSWORD", "c", expected.tls->ca_password, "c");
  set("REDGRID_TLS_CERTIFICATE_FILE", "crt", expected.tls->certificate_file, "crt");
  set("REDGRID_TLS_KEY_FILE", "key", expected.tls->key_file, "key");
  set("REDGRID_TLS_KEY_PASSWORD", "k", expected.tls->key_password, "k");
  set("REDGRID_TLS_SERVER_NAME", "db", expected.tls->server_name, "db");
  set_env("REDGRID_PASSWORD", " a=${b} ");

  const Config config = Config::from_env();
  EXPECT_EQ(printed(config), printed(expected));
  EXPECT_EQ(config.password.reveal(), " a=${b} ");
}

TEST_F(Environment, AMistakeNamesItsVariable) {
  const char* const mistakes[][3] = {
      {"REDIS_URL", "http://:opensesame@a", "scheme"},
      {"REDGRID_PASWORD", "opensesame", "did you mean REDGRID_PASSWORD?"},
      {"REDGRID_TIMEOUT", "opensesame", "must be a time"},
      {"REDGRID_TIMEOUT", "0", "at least 1 ms"},
      {"REDGRID_CODEC", "opensesame", "plain, typed_json, jackson, kryo"},
      {"REDGRID_TLS_CA_FILE", "ca.pem", "rediss://"},
  };
  for (const auto& [name, value, cause] : mistakes) {
    set_env(name, value);
    expect_error({name, cause});
    set_env(name, "");
  }
  set_env("REDGRID_CONFIG", "redis://:opensesame@a");
  expect_error({"in place of a path"});
}

}  // namespace
}  // namespace redgrid::test
