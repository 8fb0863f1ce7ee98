#include "config/config_test.hpp"

namespace redgrid::test {
namespace {

class Spring : public ConfigTest {
 protected:
  /// Properties, one a line, under the prefix of Spring Boot 3.
  static std::string redis(Words lines) {
    std::string text;
    for (const std::string_view line : lines)
      text.append("spring.data.redis.").append(line) += '\n';
    return text;
  }

  static Config with_kryo(std::string_view url) {
    Config config = Config::from_url(url);
    config.codec = Codec::kryo;
    return config;
  }
};

TEST_F(Spring, BothSyntaxesAndPrefixesMeanTheSame) {
  Config expected = with_kryo("rediss://ada:x@cache:7000/2");
  expected.client_name = "till";
  expected.timeout = 1500ms;
  expected.connect_timeout = 4s;
  EXPECT_EQ(printed(read(R"(
spring.redis.host=cache
spring.redis.port : 7000
spring.redis.database 2
spring.redis.username=ada
spring.redis.password=x
spring.redis.ssl=true
spring.redis.client_name=till
spring.redis.timeout=1500
spring.redis.connectTimeout=4S
spring.redis.jedis.pool.max-idle=${UNSET}
spring.data.redis.repositories.enabled=false
spring.redis2.host=another
)")),
            printed(expected));
  EXPECT_EQ(printed(read(R"(
server.port: 80
spring:
  data.redis:
    host: cache
    port: 7000
    database: 2
    username: ada
    password: x
    ssl.enabled: on
    sentinel:
    client-type: lettuce
  data:
    redis: {client-name: till, timeout: PT1.5S, connect-timeout: 4000000us}
)")),
            printed(expected));
  EXPECT_EQ(printed(read(redis({"database=0"}))), printed(with_kryo("localhost")));
}

TEST_F(Spring, AUrlOverridesItsParts) {
  const std::string parts = redis({"host=a", "port=1", "password=x", "database=3"});
  EXPECT_EQ(printed(read(parts + redis({"url=rediss://b:2/4"}))),
            printed(with_kryo("rediss://b:2/4")));
  expect_refused(parts + redis({"url=redis://:opensesame@b"}), {"line 5", "url", "database"});
}

TEST_F(Spring, SentinelOutranksClusterOutranksReplicas) {
  std::string text = redis({"host=a", "database=3", "masterreplica.nodes=m:1, r:2"});
  EXPECT_EQ(read(text).mode, Mode::replicated);
  EXPECT_EQ(read(text).addresses, (Addresses{{"m", 1}, {"r", 2}}));

  text += redis({"cluster.nodes[1]=d:4", "cluster.nodes[0]=c:3", "cluster.max-redirects=3",
                 "lettuce.read-from=REPLICA_PREFERRED", "lettuce.cluster.refresh.period=1m"});
  Config cluster = with_kryo("redis+cluster://c:3,d:4");
  cluster.read_from = ReadFrom::replica;
  cluster.scan_interval = 60s;
  EXPECT_EQ(printed(read(text)), printed(cluster));

  const Config sentinel = read(text + redis({"sentinel.master=m", "sentinel.nodes=s:5",
                                             "sentinel.username=u", "sentinel.password=p"}));
  EXPECT_EQ(sentinel.mode, Mode::sentinel);
  EXPECT_EQ(sentinel.addresses, (Addresses{{"s", 5}}));
  EXPECT_EQ(sentinel.sentinel.master_name, "m");
  EXPECT_EQ(sentinel.sentinel.username, "u");
  EXPECT_EQ(sentinel.sentinel.password.reveal(), "p");
  EXPECT_EQ(sentinel.database, 3);

  expect_refused(redis({"sentinel.master=m"}), {"needs sentinel.nodes"});
  expect_refused(redis({"sentinel.nodes=s:1"}), {"needs sentinel.master"});
}

TEST_F(Spring, PlaceholdersNameVariablesAndProperties) {
  set_env("SHOP_ZONE", "eu");
  set_env("PW", "a${b}");
  const Config config =
      read("app.hostName=cache-${shop.zone}\nport=1\n" +
           redis({"host=${app.host-name}", "port=${PORT:${OTHER:7000}}", "password=${PW}",
                  "username=${UNSET:}", R"(client-name=\\${a}${UNSET:x:{y}})"}));
  EXPECT_EQ(config.addresses, (Addresses{{"cache-eu", 7000}}));
  EXPECT_EQ(config.password.reveal(), "a${b}");
  EXPECT_EQ(config.username, "");
  EXPECT_EQ(config.client_name, "${a}x:{y}");

  expect_refused(redis({"host=${HOST}.lan"}), {"host", "HOST is not set", "${NAME:default}"});
  expect_refused(redis({"password=a${opensesame}"}), {"password", "not set"});
  expect_refused("a=${b}\nb=${a}\n" + redis({"host=${a}"}), {"line 3", "cycle"});
}

TEST_F(Spring, TheEnvironmentOverridesFiles) {
  const std::string text = redis({"cluster.nodes=a:1,b:2,c:3", "password=old", "timeout=1s"});
  set_env("SPRING_DATA_REDIS_CLUSTER_NODES_0", "d:4");
  set_env("SPRING_DATA_REDIS_CLIENT_NAME", "till");
  set_env("SPRING_DATA_REDIS_CONNECTTIMEOUT", "2s");
  set_env("SPRING_DATA_REDIS_PASSWORD", "");
  set_env("SPRING_DATA_REDIS_SERVICE_HOST", "set by the platform");
  set_env("SPRING_REDIS_USERNAME", "for another version");
  set_env("SPRING_APPLICATION_JSON", R"({"spring": {"data.redis.timeout": 50}})");
  Config expected = with_kryo("redis+cluster://d:4");
  expected.client_name = "till";
  expected.connect_timeout = 2s;
  expected.timeout = 50ms;
  EXPECT_EQ(printed(read(text)), printed(expected));

  set_env("SPRING_DATA_REDIS_PASWORD", "opensesame");
  expect_refused(text, {"environment", "SPRING_DATA_REDIS_PASWORD", "did you mean"});
}

TEST_F(Spring, RedissonsOwnSettingsReplaceAllOthers) {
  write("redisson.yaml", "singleServerConfig: {address: 'redis://filed:1'}");
  const std::string text = R"(
app.port: 2
spring.redis:
  password: unused
  redisson:
    file: classpath:redisson.yaml
)";
  EXPECT_EQ(printed(read(text)), printed(with_kryo("filed:1")));

  const std::string with_inline = text + R"(    config: |
      singleServerConfig:  # ${UNSET}
        address: redis://inline:${app.port}
      codec: !<org.redisson.client.codec.StringCodec> {}
)";
  EXPECT_EQ(printed(read(with_inline)), printed(Config::from_url("inline:2")));
  expect_refused(with_inline + "      password: ${app.pass-word}",
                 {"line 7: spring.redis.redisson.config, line 4: password", "app.pass-word"});
  expect_refused("spring.redis.redisson.file=absent.yaml", {"redisson.file", "absent.yaml"});
}

TEST_F(Spring, ReadsBundles) {
  const std::string text = redis({"ssl.bundle=my-redis"}) + R"(
spring.ssl.bundle.jks.my-redis.truststore.location=file:/ca.p12
spring.ssl.bundle.jks.my-redis.truststore.password=one
spring.ssl.bundle.jks.my-redis.keystore.location=/client.p12
spring.ssl.bundle.jks.my-redis.keystore.password=two
spring.ssl.bundle.jks.my-redis.key.alias=client
spring.ssl.bundle.jks.my-redis.options.enabled-protocols=TLSv1.3
spring.ssl.bundle.pem.web.anything=goes
)";
  const Config config = read(text);
  ASSERT_TRUE(config.tls);
  EXPECT_EQ(config.tls->ca_file, "/ca.p12");
  EXPECT_EQ(config.tls->ca_password.reveal(), "one");
  EXPECT_EQ(config.tls->certificate_file, "/client.p12");
  EXPECT_EQ(config.tls->key_password.reveal(), "two");
  EXPECT_EQ(config.tls->min_version, TlsConfig::Version::tls1_3);
  EXPECT_FALSE(read(text + redis({"ssl.enabled=false"})).tls);

  expect_refused(redis({"ssl.bundle=absent"}), {"ssl.bundle", "spring.ssl.bundle.pem"});
  expect_refused(text + "spring.ssl.bundle.jks.my-redis.keystore.pasword=opensesame",
                 {"did you mean spring.ssl.bundle.jks.my-redis.keystore.password?"});
}

TEST_F(Spring, WhatSpringWouldSilentlyIgnoreIsRefused) {
  const std::string host = redis({"host=a"});
  expect_refused(
      host + redis({"pasword=opensesame"}),
      {"settings\" line 2: spring.data.redis.pasword", "did you mean spring.data.redis.password?"});
  expect_refused(host + redis({"mode=cluster"}), {"spring.data.redis.mode", "unknown key"});
  expect_refused(host + "spring.data.reddis.port=1", {"did you mean spring.data.redis.port?"});
  expect_refused(host + redis({"redisson.file=a"}), {"spring.redis.redisson"});
  expect_refused(host + "spring.redis.redison.file=a",
                 {"did you mean spring.redis.redisson.file?"});
  expect_refused(host + "spring.redis.host=a\nspring.redis.database=3",
                 {"line 3: spring.redis.database", "only one of the two prefixes"});
  EXPECT_EQ(read(host + "spring.redis.host=a").addresses, (Addresses{{"a", 6379}}));
  expect_refused("server.port=80", {"no Redis settings"});
}

TEST_F(Spring, ABadValueIsRefused) {
  for (const char* time : {"1.5s", "1m30s", "-1", "PT", "P1S", "PT1.5", "s"}) {
    expect_refused(redis({std::string("timeout=") + time}), {"timeout", "must be a time"});
  }
  expect_refused(redis({"port=65536"}), {"port", "1 to 65535"});
  expect_refused(redis({"host=a:1"}), {"host", "port"});
  expect_refused(redis({"host=redis://:opensesame@a"}), {"host"});
  expect_refused(redis({"ssl=maybe"}), {"ssl", "true or false"});
  expect_refused(redis({"lettuce.read-from=nearest"}), {"read-from", "upstream"});
  expect_refused(redis({"url=redis+cluster://a,b"}), {"url", "one server"});
}

}  // namespace
}  // namespace redgrid::test
