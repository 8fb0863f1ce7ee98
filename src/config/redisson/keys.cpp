#include "config/redisson/keys.hpp"

#include <algorithm>

#include "config/redisson/classes.hpp"
#include "config/syntax/words.hpp"
#include "core/time.hpp"

namespace redgrid::detail {
namespace {

using Verify = TlsConfig::Verify;

constexpr Places single = block_of(Mode::single);
constexpr Places sentinel = block_of(Mode::sentinel);
constexpr Places cluster = block_of(Mode::cluster);
constexpr Places master_slave = block_of(Mode::master_replica);
constexpr Places replicated = block_of(Mode::replicated);
constexpr Places polled = sentinel | cluster | replicated;
constexpr Places multi_node = polled | master_slave;
constexpr Places any_block = single | multi_node;
constexpr Places anywhere = any_block | top_level;  // 4.0 moved these out of the blocks

template <auto Member>
void password_into(const Setting& setting, Config& config) {
  if (setting.text().starts_with("{aes}")) {
    setting.fail("encrypted passwords are not supported; pass it in a ${VARIABLE}");
  }
  into<Member>(setting, config);
}

void set_codec(const Setting& setting, Config& config) { config.codec = codec_of(setting); }

// Java's timeout starts again with each attempt. Ours covers them all, so several pauses must fit
// into a call, and into the time between two renewals of a lock.
Backoff fitted(const Backoff& wanted, const Config& config) {
  const Nanoseconds room =
      std::min(config.timeout.nanoseconds(), config.lock_watchdog_timeout.nanoseconds() / 3);
  const Duration most = std::max(std::chrono::floor<Milliseconds>(room / 6), 1ms);
  return {std::clamp<Duration>(wanted.first, 1ms, most),
          std::clamp<Duration>(wanted.longest, 1ms, most)};
}

template <Backoff Config::* Member>
void delay_into(const Setting& setting, Config& config) {
  config.*Member = fitted(backoff_of(setting), config);
}

void set_retry_interval(const Setting& setting, Config& config) {
  config.retry_delay = fitted({setting.duration(), setting.duration()}, config);
}

// Only the ping shows a waiter or a listener that its connection is dead, so it is never put off.
void set_ping_interval(const Setting& setting, Config& config) {
  if (setting.duration() == 0ms) return;
  config.heartbeat_interval = std::min(config.heartbeat_interval, setting.duration());
}

void set_dns_interval(const Setting& setting, Config& config) {
  config.dns_interval = trimmed(setting.text()) == "-1" ? Duration::forever() : setting.duration();
}

void set_lock_check(const Setting& setting, Config& config) {
  if (!setting.flag()) config.replica_acks = 0;
}

void set_read_mode(const Setting& setting, Config& config) {
  config.read_from = setting.choice<ReadFrom>({{"MASTER", ReadFrom::master},
                                               {"SLAVE", ReadFrom::replica},
                                               {"MASTER_SLAVE", ReadFrom::any}});
}

void set_sharding(const Setting& setting, Config& config) {
  config.sharded_channels = setting.choice<ShardedChannels>({{"AUTO", ShardedChannels::automatic},
                                                             {"ON", ShardedChannels::on},
                                                             {"OFF", ShardedChannels::off}});
}

// Java checks the issuer against a trust store even when told to check nothing.
Verify least_check(const Config& config) {
  return config.tls->ca_file.empty() ? Verify::none : Verify::authority;
}

void set_identification(const Setting& setting, Config& config) {
  config.tls->verify = setting.flag() ? Verify::full : least_check(config);
}

void set_verification(const Setting& setting, Config& config) {
  config.tls->verify = setting.choice<Verify>(
      {{"STRICT", Verify::full}, {"CA_ONLY", Verify::authority}, {"NONE", least_check(config)}});
}

void refuse_resolver(const Setting& setting, Config& /*config*/) {
  setting.fail(
      "a Java class cannot be run; remove the key from a copy of the file and set "
      "Config::credentials");
}

void refuse_factory(const Setting& setting, Config& /*config*/) {
  setting.fail("a Java class cannot be run; use sslTruststore and sslKeystore");
}

constexpr bool required = true;

constexpr RedissonKey all_keys[] = {
    {"username", anywhere, into<&Config::username>},
    {"password", anywhere, password_into<&Config::password>},
    {"credentialsResolver", anywhere, refuse_resolver},
    {"sentinelUsername", sentinel, into<&SentinelConfig::username>},
    {"sentinelPassword", sentinel, password_into<&SentinelConfig::password>},
    {"database", any_block, into<&Config::database>},
    {"clientName", any_block, into<&Config::client_name>},
    {"lazyInitialization", top_level, into<&Config::lazy_connect>},

    {"address", single, add_server, required},
    {"nodeAddresses", cluster | replicated, add_servers, required},
    {"sentinelAddresses", sentinel, add_servers, required},
    {"masterName", sentinel, into<&SentinelConfig::master_name>, required},
    {"masterAddress", master_slave, add_server, required},
    {"slaveAddresses", master_slave, add_servers},
    {"sentinelsDiscovery", sentinel, into<&SentinelConfig::discover>},
    {"natMap", sentinel | cluster, set_address_map},
    {"natMapper", polled, set_nat_mapper},
    {"readMode", multi_node, set_read_mode},
    {"loadBalancer", multi_node, check_load_balancer},
    {"shardedSubscriptionMode", cluster, set_sharding},

    {"codec", top_level, set_codec},
    {"nameMapper", anywhere, set_name_mapper},
    {"commandMapper", anywhere, check_command_mapper},

    {"lockWatchdogTimeout", top_level, into<&Config::lock_watchdog_timeout>},
    {"checkLockSyncedSlaves", top_level, set_lock_check},
    {"slavesSyncTimeout", top_level, into<&Config::replica_ack_timeout>},
    {"connectTimeout", any_block, into<&Config::connect_timeout>},
    {"timeout", any_block, into<&Config::timeout>},
    {"retryAttempts", any_block, into<&Config::retry_attempts>},
    {"retryInterval", any_block, set_retry_interval},
    {"retryDelay", any_block, delay_into<&Config::retry_delay>},
    {"reconnectionDelay", any_block, delay_into<&Config::reconnect_delay>},
    {"idleConnectionTimeout", any_block, into<&Config::idle_timeout>},
    {"pingConnectionInterval", any_block, set_ping_interval},
    {"dnsMonitoringInterval", any_block, set_dns_interval},
    {"scanInterval", polled, into<&Config::scan_interval>},

    {"sslKeystoreType", anywhere, check_store_type},
    {"sslTruststore", anywhere, set_trust_store},
    {"sslTruststorePassword", anywhere, password_into<&TlsConfig::ca_password>},
    {"sslKeystore", anywhere, set_key_store},
    {"sslKeystorePassword", anywhere, password_into<&TlsConfig::key_password>},
    {"sslTrustManagerFactory", anywhere, refuse_factory},
    {"sslKeyManagerFactory", anywhere, refuse_factory},
    {"sslEnableEndpointIdentification", anywhere, set_identification},
    {"sslVerificationMode", anywhere, set_verification},
    {"sslProtocols", anywhere, set_tls_versions},
    {"sslCiphers", anywhere, set_ciphers},
};

constexpr std::string_view ignored[] = {
    // The JVM's own, and Redisson PRO's.
    "threads", "netty*", "executor", "eventLoopGroup", "transportMode", "useLinuxNativeEpoll",
    "useThreadClassLoader", "referenceEnabled", "decodeInExecutor", "addressResolverGroupFactory",
    "connectionListener", "sslProvider", "storageMemoryUsageListener", "storageStatisticsInterval",
    "registrationKey", "performanceMode", "meter*", "tracingProvider", "secretKey",
    // Pools.
    "connectionPoolSize", "connectionMinimumIdleSize", "masterConnectionPoolSize",
    "masterConnectionMinimumIdleSize", "slaveConnectionPoolSize", "slaveConnectionMinimumIdleSize",
    "subscriptionConnectionPoolSize", "subscriptionConnectionMinimumIdleSize",
    "slaveSubscriptionConnectionPoolSize", "slaveSubscriptionConnectionMinimumIdleSize",
    "subscriptionsPerConnection",
    // How a client talks, which other clients do not see.
    "protocol", "valkeyCapabilities", "useScriptCache", "keepPubSubOrder", "lockWatchdogBatchSize",
    "subscriptionMode", "subscriptionTimeout", "clientAvailabilityZone", "keepAlive",
    "tcpKeepAlive", "tcpKeepAliveIdle", "tcpKeepAliveInterval", "tcpKeepAliveCount",
    "tcpUserTimeout", "tcpNoDelay",
    // How a client judges servers.
    "checkSlotsCoverage", "checkSentinelsList", "checkMasterLinkStatus",
    "checkSlaveStatusWithSyncing", "fallbackLoadingToMaster", "failedSlaveReconnectionInterval",
    "failedSlaveCheckInterval", "failedSlaveNodeDetector", "monitorIPChanges", "dnsMonitoringTimes",
    "pingTimeout", "reconnectionTimeout", "failedAttempts",
    // Objects that redgrid does not have.
    "fairLockWaitTimeout", "reliableTopicWatchdogTimeout", "minCleanUpDelay", "maxCleanUpDelay",
    "cleanUpKeysAmount"};

}  // namespace

std::span<const RedissonKey> redisson_keys() { return all_keys; }

std::span<const std::string_view> ignored_redisson_keys() { return ignored; }

}  // namespace redgrid::detail
