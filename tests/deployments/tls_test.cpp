#include <csignal>
#include <filesystem>
#include <fstream>

#include <redgrid/testing/certificates.hpp>
#include <redgrid/testing/proxy.hpp>

#include "host_name.hpp"
#include "support.hpp"

namespace redgrid::test {
namespace {

using testing::Certificates;
using Verify = TlsConfig::Verify;

TEST(Tls, OnlyATrustedAuthorityIsAccepted) {
  const RedisServer server({.tls = testing::Tls::on});
  Config config = Config::from_url(server.url());
  EXPECT_TRUE(cannot_connect(config, Errc::tls_failed, "ca_file"));

  const Certificates stranger;
  config.tls->ca_file = stranger.authority();
  EXPECT_TRUE(cannot_connect(config, Errc::tls_failed, "ca_file"));
  config.tls->verify = Verify::authority;
  EXPECT_TRUE(cannot_connect(config, Errc::tls_failed, "ca_file"));
  config.tls->verify = Verify::none;
  EXPECT_EQ(Client(config).command("PING").text(), "PONG");

  config.tls = {.ca_file = Certificates::shared().authority()};
  use_every_object(config, "trusted");
}

TEST(Tls, AClientCertificateIsPresented) {
  const RedisServer server({.tls = testing::Tls::mutual});
  Config config = tls_config_for(server);
  EXPECT_EQ(Client(config).command("PING").text(), "PONG");

  const Certificates stranger;
  const std::filesystem::path both = stranger.authority().replace_filename("both.pem");
  std::ofstream(both) << std::ifstream(config.tls->certificate_file).rdbuf()
                      << std::ifstream(config.tls->key_file).rdbuf();
  config.tls->certificate_file = both;
  config.tls->key_file.clear();
  EXPECT_EQ(Client(config).command("PING").text(), "PONG");

  // The server's reset may overtake its alert, so the code is `tls_failed` or `unreachable`.
  config.tls->certificate_file = stranger.client().certificate;
  config.tls->key_file = stranger.client().key;
  EXPECT_THROW(Client{config}, Error);
  config.tls->certificate_file = config.tls->key_file = "";
  EXPECT_THROW(Client{config}, Error);
}

TEST(Tls, ABadFileIsNamedBeforeAnyConnection) {
  const RedisServer down({.tls = testing::Tls::on, .start = false});
  const Certificates other;
  const std::string missing = other.authority().replace_filename("missing.pem");
  const auto is_refused = [&](std::string TlsConfig::* setting, const std::string& file,
                              std::string_view named) {
    Config config = tls_config_for(down);
    config.lazy_connect = true;
    (*config.tls).*setting = file;
    return cannot_connect(config, Errc::invalid_config, named);
  };
  EXPECT_TRUE(is_refused(&TlsConfig::ca_file, missing, "missing.pem"));
  EXPECT_TRUE(is_refused(&TlsConfig::ca_file, other.client().key, "ca_file"));
  EXPECT_TRUE(is_refused(&TlsConfig::certificate_file, missing, "certificate_file"));
  EXPECT_TRUE(is_refused(&TlsConfig::certificate_file, other.client().key, "certificate_file"));
  EXPECT_TRUE(is_refused(&TlsConfig::certificate_file, "", "certificate_file"));
  EXPECT_TRUE(is_refused(&TlsConfig::key_file, missing, "key_file"));
  EXPECT_TRUE(is_refused(&TlsConfig::key_file, other.client().key, "key_file"));
}

TEST(Tls, F2_ACertificateForAnotherHostIsRefused) {
  const RedisServer server({.tls = testing::Tls::other_host});
  const HostName wrong("wrong.test");
  const HostName right("other.invalid");
  Config config = tls_config_for(server);
  EXPECT_TRUE(cannot_connect(config, Errc::tls_failed, "server_name"));
  config.addresses[0].host = "wrong.test";
  EXPECT_TRUE(cannot_connect(config, Errc::tls_failed, "server_name"));

  config.tls->verify = Verify::authority;
  EXPECT_EQ(Client(config).command("PING").text(), "PONG");
  config.tls->verify = Verify::full;
  config.addresses[0].host = "other.invalid";
  EXPECT_EQ(Client(config).command("PING").text(), "PONG");
}

TEST(Tls, F2_ANameIsSentAsSniAndAnIpAddressIsNot) {
  const RedisServer server({.tls = testing::Tls::on});
  const HostName localhost("localhost");
  testing::Proxy proxy(server.port());
  const auto names = proxy.count_requests("localhost");
  const auto numbers = proxy.count_requests("127.0.0.1");
  Config config = tls_config_for(server);
  for (const char* host : {"127.0.0.1", "localhost"}) {
    config.addresses = {{host, proxy.port()}};
    const Client client(config);
  }
  EXPECT_EQ(numbers.value(), 0);
  EXPECT_GT(names.value(), 0);
}

TEST(Tls, F2_DiscoveredClusterNodesAreChecked) {
  testing::Cluster cluster({.server = {.tls = testing::Tls::other_host}, .node_timeout = 30s});
  const HostName seed("other.invalid");
  Config config = tls_config_for(cluster.nodes()[0]);
  config.mode = Mode::cluster;
  config.addresses[0].host = "other.invalid";
  const Counts map(Client(config), "map");
  EXPECT_TRUE(fails_with(Errc::tls_failed, "server_name", [&] { map.fast_put("a", 1); }));

  config.tls->server_name = "other.invalid";
  use_every_object(config, "named");
}

TEST(Tls, F2_TheMasterThatASentinelNamesIsChecked) {
  testing::SentinelGroup group({.server = {.tls = testing::Tls::other_host}, .down_after = 30s});
  const HostName seed("other.invalid");
  Config config = config_for(group);
  config.addresses = {{"other.invalid", group.sentinels()[0].port()}};
  config.tls = {.ca_file = Certificates::shared().authority()};
  EXPECT_TRUE(cannot_connect(config, Errc::tls_failed, group.master().address()));

  config.tls->server_name = "other.invalid";
  use_every_object(config, "named");
}

TEST(Tls, K4_AServerThatClosesDuringALargeWriteCausesAnErrorAndNoSignal) {
  const auto handler = std::signal(SIGPIPE, SIG_DFL);
  const RedisServer server({.config = {"proto-max-bulk-len 1mb"}, .tls = testing::Tls::on});
  const RMap<std::string, std::string> map(Client(tls_config_for(server)), "map");
  EXPECT_NE(errc_of([&] { map.fast_put("large", std::string(16U << 20U, 'x')); }), std::nullopt);
  EXPECT_TRUE(map.empty());
  EXPECT_EQ(std::signal(SIGPIPE, handler), SIG_DFL);
}

}  // namespace
}  // namespace redgrid::test
