#include "connection/tls.hpp"

#include <new>
#include <span>

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <redgrid/error.hpp>

#include "connection/key_store.hpp"
#include "core/text.hpp"

namespace redgrid::detail {
namespace {

int version_number(TlsConfig::Version version) {
  return version == TlsConfig::Version::tls1_2 ? TLS1_2_VERSION : TLS1_3_VERSION;
}

[[noreturn]] void refuse_setting(const std::string& cause) {
  ERR_clear_error();
  throw Error(Errc::invalid_config, "TlsConfig::" + cause);
}

}  // namespace

void Tls::Free::operator()(SSL_CTX* context) const noexcept { SSL_CTX_free(context); }

Tls::Tls(Engine& engine)
    : config_(engine.config.tls.value()), context_(SSL_CTX_new(TLS_client_method())) {
  if (!context_) throw std::bad_alloc();
  SSL_CTX_set_min_proto_version(context_.get(), version_number(config_.min_version));
  SSL_CTX_set_max_proto_version(context_.get(), version_number(config_.max_version));
  if (!config_.ciphers.empty()) choose_ciphers();
  if (SSL_CTX_get_min_proto_version(context_.get()) >
      SSL_CTX_get_max_proto_version(context_.get())) {
    refuse_setting("min_version, max_version and ciphers leave no version of TLS to use");
  }
  if (config_.verify != TlsConfig::Verify::none) trust_authorities();
  if (!config_.certificate_file.empty() || !config_.certificate_pem.empty()) {
    present_certificate();
  } else if (!config_.key_file.empty() || !config_.key_pem.empty()) {
    refuse_setting("certificate_file or certificate_pem must be set along with a key");
  }
}

void Tls::choose_ciphers() {
  // OpenSSL keeps the suites of TLS 1.3, which name no key exchange, in a list of their own.
  std::string older;
  std::string newer;
  for (const std::string& suite : config_.ciphers) {
    const std::string_view name = OPENSSL_cipher_name(suite.c_str());
    if (name == "(NONE)")
      refuse_setting("ciphers: OpenSSL knows no suite called " + in_quotes(suite));
    std::string& list = name == suite && !suite.ends_with("_SCSV") ? newer : older;
    list.append(list.empty() ? "" : ":").append(name);
  }
  SSL_CTX* context = context_.get();
  if (older.empty() || SSL_CTX_set_cipher_list(context, older.c_str()) != 1) {
    SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION);
  }
  if (newer.empty() || SSL_CTX_set_ciphersuites(context, newer.c_str()) != 1) {
    SSL_CTX_set_max_proto_version(context, TLS1_2_VERSION);
  }
  ERR_clear_error();
}

void Tls::trust_authorities() {
  SSL_CTX_set_verify(context_.get(), SSL_VERIFY_PEER, nullptr);
  if (config_.ca_file.empty() && config_.ca_pem.empty()) {
    if (SSL_CTX_set_default_verify_paths(context_.get()) != 1) {
      refuse_setting("ca_file is needed, because the system's authorities cannot be read");
    }
    return;
  }
  X509_STORE* trusted = SSL_CTX_get_cert_store(context_.get());
  // As in Java, a listed certificate is trusted even if it is not a root.
  X509_STORE_set_flags(trusted, X509_V_FLAG_PARTIAL_CHAIN);
  const KeyStore store("ca", config_.ca_file, config_.ca_pem, config_.ca_password);
  for (const auto& authority : store.certificates()) {
    store.require(X509_STORE_add_cert(trusted, authority.get()) == 1);
  }
}

void Tls::present_certificate() {
  SSL_CTX* context = context_.get();
  const Secret& password = config_.key_password;
  const KeyStore store("certificate", config_.certificate_file, config_.certificate_pem, password);
  const auto chain = store.certificates();
  store.require(SSL_CTX_use_certificate(context, chain.front().get()) == 1);
  for (const auto& issuer : std::span(chain).subspan(1)) {
    store.require(SSL_CTX_add1_chain_cert(context, issuer.get()) == 1);
  }

  const KeyStore keys = config_.key_file.empty() && config_.key_pem.empty()
                            ? store
                            : KeyStore("key", config_.key_file, config_.key_pem.reveal(), password);
  keys.require(SSL_CTX_use_PrivateKey(context, keys.key().get()) == 1 &&
               SSL_CTX_check_private_key(context) == 1);
}

SSL* Tls::new_session(const std::string& host) const {
  std::unique_ptr<SSL, decltype(&SSL_free)> session(SSL_new(context_.get()), SSL_free);
  if (!session) throw std::bad_alloc();
  std::string name = config_.server_name.empty() ? host : config_.server_name;
  const std::unique_ptr<ASN1_OCTET_STRING, decltype(&ASN1_OCTET_STRING_free)> ip(
      a2i_IPADDRESS(name.c_str()), ASN1_OCTET_STRING_free);

  // SNI carries only names.
  bool ready = ip || SSL_set_tlsext_host_name(session.get(), name.data()) == 1;
  if (ready && config_.verify == TlsConfig::Verify::full) {
    X509_VERIFY_PARAM* expected = SSL_get0_param(session.get());
    X509_VERIFY_PARAM_set_hostflags(expected, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    ready = (ip ? X509_VERIFY_PARAM_set1_ip_asc(expected, name.c_str())
                : X509_VERIFY_PARAM_set1_host(expected, name.data(), name.size())) == 1;
  }
  if (!ready) throw Error(Errc::tls_failed, "TLS cannot check the name " + in_quotes(name));
  return session.release();
}

std::string Tls::rejection(const SSL* session) const {
  const long result = SSL_get_verify_result(session);
  if (result == X509_V_OK || config_.verify == TlsConfig::Verify::none) return {};
  const bool misnamed =
      result == X509_V_ERR_HOSTNAME_MISMATCH || result == X509_V_ERR_IP_ADDRESS_MISMATCH;
  return fmt::format(
      "its certificate was refused ({}); {}", X509_verify_cert_error_string(result),
      misnamed ? "use the name on it, or set TlsConfig::server_name" : "check TlsConfig::ca_file");
}

}  // namespace redgrid::detail
