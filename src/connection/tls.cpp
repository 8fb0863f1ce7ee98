#include "connection/tls.hpp"

#include <algorithm>
#include <new>

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <redgrid/error.hpp>

#include "core/text.hpp"

namespace redgrid::detail {
namespace {

void require(int succeeded, std::string_view setting, const std::string& file) {
  if (succeeded == 1) return;
  const unsigned long code = ERR_peek_error();
  const char* reason = ERR_reason_error_string(code);
  ERR_clear_error();
  throw Error(Errc::invalid_config,
              fmt::format("TlsConfig::{}: cannot use {}: {}", setting, in_quotes(file),
                          reason != nullptr ? reason : "it cannot be read"));
}

// Without this OpenSSL would ask on the terminal.
int give_password(char* buffer, int size, int /*writing*/, void* password) {
  const std::string& text = static_cast<const Secret*>(password)->reveal();
  return static_cast<int>(text.copy(buffer, static_cast<std::size_t>(size)));
}

}  // namespace

void Tls::Free::operator()(SSL_CTX* context) const noexcept { SSL_CTX_free(context); }

Tls::Tls(Engine& engine)
    : config_(engine.config.tls.value()), context_(SSL_CTX_new(TLS_client_method())) {
  if (!context_) throw std::bad_alloc();
  SSL_CTX_set_min_proto_version(context_.get(), TLS1_2_VERSION);
  if (config_.verify != TlsConfig::Verify::none) trust_authorities();
  if (!config_.certificate_file.empty()) present_certificate();
}

void Tls::trust_authorities() {
  SSL_CTX_set_verify(context_.get(), SSL_VERIFY_PEER, nullptr);
  const auto& file = config_.ca_file;
  require(file.empty() ? SSL_CTX_set_default_verify_paths(context_.get())
                       : SSL_CTX_load_verify_locations(context_.get(), file.c_str(), nullptr),
          "ca_file", file);
}

void Tls::present_certificate() {
  const auto& certificate = config_.certificate_file;
  const auto& key = config_.key_file.empty() ? certificate : config_.key_file;
  SSL_CTX_set_default_passwd_cb(context_.get(), give_password);
  SSL_CTX_set_default_passwd_cb_userdata(context_.get(),
                                         const_cast<Secret*>(&config_.key_password));
  require(SSL_CTX_use_certificate_chain_file(context_.get(), certificate.c_str()),
          "certificate_file", certificate);
  require(SSL_CTX_use_PrivateKey_file(context_.get(), key.c_str(), SSL_FILETYPE_PEM), "key_file",
          key);
  require(SSL_CTX_check_private_key(context_.get()), "key_file", key);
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
