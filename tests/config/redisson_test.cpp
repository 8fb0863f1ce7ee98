#include "config/config_test.hpp"

namespace redgrid::test {
namespace {

class Redisson : public ConfigTest {
 protected:
  /// A file with `keys` in its block, in flow style, and `rest` below it.
  static std::string single(const std::string& keys, const std::string& rest = {}) {
    return "singleServerConfig: {address: 'redis://a:1', " + keys + "}\n" + rest;
  }
  static std::string cluster(const std::string& keys) {
    return "clusterServersConfig: {nodeAddresses: ['redis://a:1'], " + keys + "}\n";
  }
  static std::string secure(const std::string& rest) {
    return "singleServerConfig: {address: 'rediss://a:1'}\n" + rest;
  }
};

TEST_F(Redisson, OnlyTheCodecDiffersFromOurDefaults) {
  Config expected = Config::from_url("redis+cluster://a:1");
  expected.codec = Codec::kryo;
  EXPECT_EQ(printed(read(cluster(""))), printed(expected));
}

TEST_F(Redisson, ReadsTheLayoutOfVersion3) {
  const Config config = read(R"(---
sentinelServersConfig:
  masterName: ledger
  sentinelAddresses:
    - "redis://s1:5000"
    - redis://s2
  sentinelUsername: watcher
  sentinelPassword: 0123
  sentinelsDiscovery: no
  username: ada
  password: "a # b"
  clientName: null
  database: 5
  connectTimeout: 1_200
  timeout: "2400"
  retryAttempts: 0
  retryInterval: 150
  idleConnectionTimeout: 7000
  dnsMonitoringInterval: -1
  scanInterval: 800
  readMode: "SLAVE"
  subscriptionMode: SLAVE
  loadBalancer: !<org.redisson.connection.balancer.RoundRobinLoadBalancer> {}
  natMapper: !<org.redisson.api.HostNatMapper> {hostsMap: {10.0.0.1: outside}}
  slaveConnectionPoolSize: 64
  keepAlive: false
codec: !<org.redisson.codec.JsonJacksonCodec> {}
nettyThreads: 32
)");
  Config expected = Config::from_url("redis+sentinel://ada:x@s1:5000,s2/ledger/5");
  expected.sentinel = {"ledger", "watcher", "x", {}, false};
  expected.connect_timeout = 1200ms;
  expected.timeout = 2400ms;
  expected.retry_attempts = 0;
  expected.retry_delay = {150ms, 150ms};
  expected.idle_timeout = 7s;
  expected.dns_interval = Duration::forever();
  expected.scan_interval = 800ms;
  expected.read_from = ReadFrom::replica;
  expected.host_map = {{"10.0.0.1", "outside"}};
  expected.codec = Codec::jackson;
  EXPECT_EQ(printed(config), printed(expected));
  EXPECT_EQ(config.password.reveal(), "a # b");
  EXPECT_EQ(config.sentinel.password.reveal(), "0123");
}

TEST_F(Redisson, ReadsTheLayoutOfVersion4) {
  const Config config = read(R"(
password: secret
protocol: RESP3
codec: !!org.redisson.client.codec.StringCodec {}
nameMapper: !<org.redisson.config.PrefixNameMapper> {prefix: "shop:"}
lazyInitialization: true
lockWatchdogTimeout: 12000
checkLockSyncedSlaves: false
slavesSyncTimeout: 300
clusterServersConfig:
  nodeAddresses: [valkey://a:1, valkey://b:2]
  clientName: shop
  readMode: MASTER_SLAVE
  shardedSubscriptionMode: OFF
  retryDelay: !<org.redisson.config.EqualJitterDelay> {baseDelay: PT0.05S, maxDelay: PT0.4S}
  reconnectionDelay: !<org.redisson.config.ConstantDelay>
    delay: PT0.3S
  pingConnectionInterval: 900
  natMapper: !<org.redisson.config.HostPortNatMapper>
    hostsPortMap:
      "10.0.0.1:6379": "outside:7000"
)");
  Config expected = Config::from_url("redis+cluster://:x@a:1,b:2");
  expected.key_prefix = "shop:";
  expected.lazy_connect = true;
  expected.lock_watchdog_timeout = 12s;
  expected.replica_acks = 0;
  expected.replica_ack_timeout = 300ms;
  expected.client_name = "shop";
  expected.read_from = ReadFrom::any;
  expected.sharded_channels = ShardedChannels::off;
  expected.retry_delay = {50ms, 400ms};
  expected.reconnect_delay = {300ms, 300ms};
  expected.heartbeat_interval = 900ms;
  expected.address_map[{"10.0.0.1", 6379}] = {"outside", 7000};
  EXPECT_EQ(printed(config), printed(expected));
}

TEST_F(Redisson, ReadsReplicaSetsAndJson) {
  const Config fixed = read(
      "masterSlaveServersConfig: {slaveAddresses: ['redis://r:2'], masterAddress: 'redis://m:1'}");
  EXPECT_EQ(fixed.mode, Mode::master_replica);
  EXPECT_EQ(fixed.addresses, (Addresses{{"m", 1}, {"r", 2}}));

  const Config polled = read(R"({"codec": {"class": "org.redisson.client.codec.LongCodec"},
    "replicatedServersConfig": {"nodeAddresses": ["redis://a:1", "redis://b:2"]}})");
  EXPECT_EQ(polled.mode, Mode::replicated);
  EXPECT_EQ(polled.addresses, (Addresses{{"a", 1}, {"b", 2}}));
  EXPECT_EQ(polled.codec, Codec::plain);
}

TEST_F(Redisson, ALoginRanksByAddressThenTopLevelThenBlock) {
  EXPECT_EQ(read(single("password: block", "password: null")).password.reveal(), "block");
  EXPECT_EQ(read(single("password: block", "password: top")).password.reveal(), "top");
  EXPECT_EQ(read("password: top\nsingleServerConfig: {address: 'redis://url@a:1'}").password,
            Secret("url"));

  const Config config =
      read("sentinelServersConfig: {masterName: m, sentinelAddresses: ['redis://url@a:1']}");
  EXPECT_EQ(config.sentinel.password.reveal(), "url");
  EXPECT_TRUE(config.password.empty());
}

TEST_F(Redisson, JavasLongPausesAreCutToFitACallAndALease) {
  const std::string pauses =
      "retryInterval: 1500, pingConnectionInterval: 30000, reconnectionDelay: "
      "!<org.redisson.config.EqualJitterDelay> {baseDelay: PT0.1S, maxDelay: PT10S}";
  const Config config = read(single(pauses));
  EXPECT_EQ(config.retry_delay.first, 500ms);
  EXPECT_EQ(config.reconnect_delay.first, 100ms);
  EXPECT_EQ(config.reconnect_delay.longest, 500ms);
  EXPECT_EQ(config.heartbeat_interval, 3s);

  EXPECT_EQ(read(single(pauses + ", timeout: 9000")).retry_delay.longest, 1500ms);
  EXPECT_EQ(read(single(pauses, "lockWatchdogTimeout: 1800")).reconnect_delay.longest, 100ms);
  EXPECT_EQ(read(single("retryInterval: 0")).retry_delay.first, 1ms);
  EXPECT_EQ(read(single("pingConnectionInterval: 0")).heartbeat_interval, 3s);
}

TEST_F(Redisson, VariablesAreReplacedBeforeParsing) {
  set_env("NODES", "redis://a:1, redis://b:2");
  set_env("EMPTY", "");
  set_env("ODD", "${ODD}");
  const Config config = read(R"(
# ${UNSET} does no harm here.
clusterServersConfig: {nodeAddresses: [${NODES}], timeout: ${UNSET:-700}}
username: "${EMPTY:-other}"
password: "${ODD}"
threads: ${UNSET}
)");
  EXPECT_EQ(config.addresses, (Addresses{{"a", 1}, {"b", 2}}));
  EXPECT_EQ(config.timeout, 700ms);
  EXPECT_EQ(config.username, "");
  EXPECT_EQ(config.password.reveal(), "${ODD}");

  expect_refused(single("password: '${PW}'"), {"password", "PW is not set", "${NAME:-default}"});
  expect_refused(single("password: 'a${opensesame}'"), {"password", "not set"});
  expect_refused(single("password: '${PW:opensesame}'"), {"password", "${NAME:-default}"});
  expect_refused(single("", "nameMapper: !<PrefixNameMapper> {prefix: '${TEAM}:'}"), {"TEAM"});
}

TEST_F(Redisson, ReadsTls) {
  using Verify = TlsConfig::Verify;
  const Config config = read(secure(R"(
sslTruststore: file:///etc/my%20ca.p12
sslTruststorePassword: one
sslKeystore: file:keys/client.p12
sslKeystorePassword: two
sslKeystoreType: PKCS12
sslProtocols: [TLSv1.1, TLSv1.2]
sslCiphers: [A, B]
)"));
  ASSERT_TRUE(config.tls);
  EXPECT_EQ(config.tls->verify, Verify::full);
  EXPECT_EQ(config.tls->ca_file, "/etc/my ca.p12");
  EXPECT_EQ(config.tls->ca_password.reveal(), "one");
  EXPECT_EQ(config.tls->certificate_file, "keys/client.p12");
  EXPECT_EQ(config.tls->key_password.reveal(), "two");
  EXPECT_EQ(config.tls->max_version, TlsConfig::Version::tls1_2);
  EXPECT_EQ(config.tls->ciphers, (std::vector<std::string>{"A", "B"}));

  const auto verify = [&](const std::string& keys) { return read(secure(keys)).tls->verify; };
  EXPECT_EQ(verify("sslVerificationMode: CA_ONLY"), Verify::authority);
  EXPECT_EQ(verify("sslVerificationMode: NONE"), Verify::none);
  EXPECT_EQ(verify("sslEnableEndpointIdentification: false"), Verify::none);
  EXPECT_EQ(verify("sslVerificationMode: NONE\nsslTruststore: file:/ca"), Verify::authority);
  EXPECT_FALSE(read(single("sslTruststore: 'file:/ca'")).tls);

  expect_refused(secure("sslTruststore: file:" + write("trust.jks", "\xfe\xed\xfe\xed")),
                 {"line 2", "sslTruststore", "keytool -importkeystore", "trust.jks"});
  expect_refused(secure("sslTruststore: https://opensesame@a/b"), {"sslTruststore", "local file"});
  expect_refused(secure("sslProtocols: [TLSv1]"), {"sslProtocols", "TLSv1.2"});
  expect_refused(secure("sslKeystoreType: PKCS11"), {"sslKeystoreType", "PKCS12"});
}

TEST_F(Redisson, AMisspeltOrMisplacedKeyIsRefused) {
  expect_refused("singleServerConfig:\n  address: redis://a:1\n  pasword: opensesame",
                 {"settings\" line 3: singleServerConfig.pasword", "did you mean password?"});
  expect_refused(single("", "LockWatchDogTimeout: 1"), {"did you mean lockWatchdogTimeout?"});
  expect_refused("singleServersConfig: {}", {"did you mean singleServerConfig?"});
  expect_refused(single("colour: opensesame"), {"singleServerConfig.colour", "unknown key"});
  expect_refused(single("codec: x"), {"codec", "move it to the top level"});
  expect_refused(single("masterName: x"), {"masterName", "move it to sentinelServersConfig"});
  expect_refused(single("", cluster("")), {"clusterServersConfig", "singleServerConfig", "one"});
  expect_refused(single("", "---\nthreads: 1"), {"line 3", "one document"});
  expect_refused("codec: !<StringCodec> {}", {"no servers", "singleServerConfig"});
  expect_refused("singleServerConfig: {timeout: 5}", {"needs address"});
  expect_refused("sentinelServersConfig: {sentinelAddresses: [a]}", {"needs masterName"});
  expect_refused([&] { static_cast<void>(read(single(""), {"prod"})); }, {"no profiles"});
}

TEST_F(Redisson, WhatWeCannotDoIsRefused) {
  const auto refused = [&](const std::string& key, const std::string& value, const char* remedy) {
    expect_refused(single("", key + ": " + value), {"line 2", key, remedy});
  };
  refused("codec", "!<org.redisson.codec.LZ4Codec> {}", "LZ4Codec\" is not supported");
  refused("codec", "!<org.redisson.codec.JsonJackson3Codec> {}", "JsonJacksonCodec");
  refused("codec", "!<com.example.StringCodec> {}", "not supported");
  refused("codec", "!<org.redisson.codec.Kryo5Codec> {useReferences: true}", "useReferences");
  refused("codec", "!<Kryo5Codec> {allowedClasses: [a.B, '[B']}", "allowedClasses[1]");
  refused("codec", "org.redisson.codec.Kryo5Codec", "tag");
  refused("nameMapper", "!<com.example.Tenants> {}", "key_prefix");
  refused("nameMapper", "!<PrefixNameMapper> {prefx: a}", "did you mean prefix?");
  refused("commandMapper", "!<com.example.Renamer> {}", "ACL");
  refused("credentialsResolver", "!<com.example.Vault> {key: opensesame}", "Config::credentials");
  refused("password", "'{aes}opensesame'", "encrypted");
  refused("proxyServersConfig", "{}", "Redisson PRO");
  expect_refused(cluster("readMode: AZ_AFFINITY"), {"readMode", "MASTER, SLAVE, MASTER_SLAVE"});

  const std::string weighted = "loadBalancer: !<WeightedRoundRobinBalancer> {}";
  EXPECT_EQ(read(cluster(weighted)).read_from, ReadFrom::master);
  expect_refused(cluster(weighted + ", readMode: SLAVE"), {"loadBalancer", "readMode MASTER"});
}

TEST_F(Redisson, ABadValueIsRefused) {
  expect_refused(single("timeout: opensesame"), {"timeout", "must be a time"});
  expect_refused(single("timeout: 0"), {"timeout", "at least 1 ms"});
  expect_refused(single("database: 010"), {"database", "octal"});
  expect_refused(single("database: 99999999999"), {"database", "whole number"});
  expect_refused(single("clientName: a b"), {"clientName", "without spaces"});
  expect_refused(single("retryDelay: !<FullJitterDelay> {baseDelay: PT1S}"), {"needs maxDelay"});
  expect_refused("singleServerConfig: {address: 'redis://a:1/3'}", {"address", "key database"});
  const auto nodes = [](const std::string& list) {
    return "clusterServersConfig: {nodeAddresses: [" + list + "]}";
  };
  expect_refused(nodes("rediss://a:1, redis://b:1"), {"nodeAddresses[1]", "TLS"});
  expect_refused(nodes("redis://a:1, rediss://b:1"), {"nodeAddresses[1]", "TLS"});
  expect_refused(nodes("redis://x@a:1, redis://opensesame@b:1"), {"same login"});
  expect_refused(nodes("redis://ada:opensesame"), {"nodeAddresses[0]", "port"});
}

}  // namespace
}  // namespace redgrid::test
