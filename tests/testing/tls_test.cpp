#include <memory>
#include <optional>

#include <gmock/gmock.h>
#include <openssl/ssl.h>

#include <redgrid/testing/certificates.hpp>
#include <redgrid/testing/proxy.hpp>
#include <redgrid/testing/redis_server.hpp>

namespace redgrid::testing {
namespace {

/// Sends PING with OpenSSL. Gives the reply, or why the server's certificate was refused.
std::string ping(const std::string& address, const Certificates& trusted = Certificates::shared(),
                 const std::optional<Identity>& identity = {}) {
  const std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> context(SSL_CTX_new(TLS_client_method()),
                                                             SSL_CTX_free);
  // With TLS 1.2 a refused client learns of it in the handshake, and never writes to a closed
  // socket.
  SSL_CTX_set_max_proto_version(context.get(), TLS1_2_VERSION);
  SSL_CTX_set_quiet_shutdown(context.get(), 1);
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  SSL_CTX_load_verify_file(context.get(), trusted.authority().c_str());
  X509_VERIFY_PARAM_set1_ip_asc(SSL_CTX_get0_param(context.get()), "127.0.0.1");
  if (identity) {
    SSL_CTX_use_certificate_chain_file(context.get(), identity->certificate.c_str());
    SSL_CTX_use_PrivateKey_file(context.get(), identity->key.c_str(), SSL_FILETYPE_PEM);
  }

  const std::unique_ptr<BIO, void (*)(BIO*)> stream(BIO_new_ssl_connect(context.get()),
                                                    BIO_free_all);
  BIO_set_conn_hostname(stream.get(), address.c_str());
  std::string reply(5, '\0');
  if (BIO_puts(stream.get(), "PING\r\n") > 0 && BIO_read(stream.get(), reply.data(), 5) == 5) {
    return reply;
  }
  SSL* session = nullptr;
  BIO_get_ssl(stream.get(), &session);
  const long verdict = SSL_get_verify_result(session);
  return verdict == X509_V_OK ? "refused by the server" : X509_verify_cert_error_string(verdict);
}

TEST(TlsServer, IsTrustedOnlyThroughItsAuthority) {
  const RedisServer server({.tls = Tls::on});
  EXPECT_EQ(server.url(), "rediss://" + server.address());
  EXPECT_EQ(ping(server.address()), "+PONG");
  EXPECT_THAT(ping(server.address(), Certificates()), ::testing::HasSubstr("certificate"));
}

TEST(TlsServer, CanNameAnotherHost) {
  const RedisServer server({.tls = Tls::other_host});
  EXPECT_EQ(ping(server.address()), "IP address mismatch");
}

TEST(TlsServer, CanDemandAClientCertificate) {
  const RedisServer server({.tls = Tls::mutual});
  const Certificates& certificates = Certificates::shared();
  EXPECT_EQ(ping(server.address()), "refused by the server");
  EXPECT_EQ(ping(server.address(), certificates, certificates.client()), "+PONG");
}

TEST(TlsServer, IsReachedThroughAProxy) {
  const RedisServer server({.tls = Tls::on});
  const Proxy proxy(server.port());
  EXPECT_EQ(ping(proxy.address()), "+PONG");
}

}  // namespace
}  // namespace redgrid::testing
