#include <fstream>
#include <iterator>
#include <memory>

#include <openssl/pem.h>
#include <openssl/pkcs12.h>

#include <redgrid/client.hpp>
#include <redgrid/testing/certificates.hpp>
#include <redgrid/testing/redis_server.hpp>

#include "config/config_test.hpp"

namespace redgrid::test {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

std::string text_of(const std::string& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator(file), {}};
}

Owned<BIO> open(const std::string& path, const char* mode) {
  return {BIO_new_file(path.c_str(), mode), BIO_free_all};
}

class TlsStores : public ConfigTest {
 protected:
  /// Writes a PKCS#12 store whose password is "opensesame".
  std::string pack(const std::string& name, const std::string& certificate_file,
                   const std::string& key_file = {}) const {
    const Owned<X509> certificate(
        PEM_read_bio_X509(open(certificate_file, "r").get(), nullptr, nullptr, nullptr), X509_free);
    Owned<EVP_PKEY> key(nullptr, EVP_PKEY_free);
    if (!key_file.empty()) {
      key.reset(PEM_read_bio_PrivateKey(open(key_file, "r").get(), nullptr, nullptr, nullptr));
    }
    const Owned<PKCS12> store(
        PKCS12_create("opensesame", nullptr, key.get(), certificate.get(), nullptr, 0, 0, 0, 0, 0),
        PKCS12_free);
    std::string path = write(name, "");
    EXPECT_EQ(i2d_PKCS12_bio(open(path, "w").get(), store.get()), 1);
    return path;
  }

  void expect_answer(const Config& config) const {
    EXPECT_NO_THROW(static_cast<void>(Client(config).command("PING"))) << config;
  }

  [[nodiscard]] Config with(const TlsConfig& tls) const {
    Config config = Config::from_url(server.url());
    config.tls = tls;
    config.log_sink = [](LogLevel, std::string_view) {};
    return config;
  }

  const testing::RedisServer server{{.config = {"tls-ciphers ECDHE-ECDSA-AES128-GCM-SHA256",
                                                "tls-ciphersuites TLS_AES_128_GCM_SHA256"},
                                     .tls = testing::Tls::mutual}};
  const std::string authority = testing::Certificates::shared().authority();
  const testing::Identity client = testing::Certificates::shared().client();
  const std::string trust_store = pack("trust.p12", authority);
  const std::string key_store = pack("client.p12", client.certificate, client.key);
  const TlsConfig pem{
      .ca_file = authority, .certificate_file = client.certificate, .key_file = client.key};
};

TEST_F(TlsStores, EveryFormReachesAServerThatWantsACertificate) {
  expect_answer(with(pem));
  expect_answer(with({.ca_pem = text_of(authority),
                      .certificate_pem = text_of(client.certificate),
                      .key_pem = text_of(client.key)}));
  expect_answer(with({.ca_file = trust_store,
                      .ca_password = "opensesame",
                      .certificate_file = key_store,
                      .key_password = "opensesame"}));
}

TEST_F(TlsStores, JavasFilesReachIt) {
  set_env("REDIS", server.address());
  set_env("TRUST", trust_store);
  expect_answer(read(R"(
singleServerConfig:
  address: rediss://${REDIS}
sslTruststore: file:${TRUST}
sslTruststorePassword: opensesame
sslKeystore: classpath:client.p12
sslKeystorePassword: opensesame
)"));

  set_env("CERTIFICATE", client.certificate);
  set_env("KEY", text_of(client.key));
  write("ca.crt", text_of(authority));
  expect_answer(read(R"(
spring.data.redis.url=redis://${REDIS}
spring.data.redis.ssl.bundle=redis
spring.ssl.bundle.pem.redis.truststore.certificate=classpath:ca.crt
spring.ssl.bundle.pem.redis.keystore.certificate=${CERTIFICATE}
spring.ssl.bundle.pem.redis.keystore.private-key=${KEY}
)"));
}

TEST_F(TlsStores, OnlyTheChosenVersionsAndCiphersAreOffered) {
  TlsConfig tls = pem;
  for (const char* shared : {"TLS_AES_128_GCM_SHA256", "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256"}) {
    tls.ciphers = {shared};
    expect_answer(with(tls));
  }
  for (const char* other : {"TLS_AES_256_GCM_SHA384", "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384"}) {
    tls.ciphers = {other};
    EXPECT_THROW(Client{with(tls)}, Error) << other;
  }
  tls.min_version = TlsConfig::Version::tls1_3;
  expect_refused([&] { Client{with(tls)}; }, {"no version"});
  tls.ciphers = {"TLS_ROT13"};
  expect_refused([&] { Client{with(tls)}; }, {"ciphers", "TLS_ROT13"});
}

TEST_F(TlsStores, AnUnusableStoreIsExplained) {
  const auto refused = [&](const TlsConfig& tls, Words words) {
    expect_refused([&] { Client{with(tls)}; }, words);
  };
  refused({.ca_file = trust_store, .ca_password = "not-opensesame"}, {"trust.p12", "password"});
  refused({.ca_file = write("old", "\xfe\xed\xfe\xed")}, {"ca_file", "keytool -importkeystore"});
  refused({.ca_file = write("notes", "hello")}, {"notes", "PEM or PKCS#12"});
  refused({.ca_file = client.key}, {"ca_file", "certificate"});
  refused({.ca_pem = text_of(authority) + "-----BEGIN CERTIFICATE-----\nAA"}, {"ca_pem"});
  refused({.certificate_file = trust_store, .key_password = "opensesame"}, {"private key"});
  refused({.certificate_file = authority, .key_file = client.key}, {"key_file", "mismatch"});
  refused({.certificate_file = authority, .key_file = "-----BEGIN opensesame"}, {"key_file"});
}

}  // namespace
}  // namespace redgrid::test
