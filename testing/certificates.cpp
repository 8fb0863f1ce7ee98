#include <stdexcept>
#include <string>

#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <redgrid/testing/certificates.hpp>

#include "os/temp_directory.hpp"

namespace redgrid::testing {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

/// OpenSSL reports failure as zero or null.
template <class Result>
Result require(Result result) {
  if (result) return result;
  const char* reason = ERR_reason_error_string(ERR_get_error());
  throw std::runtime_error(std::string("cannot make a certificate: ") +
                           (reason != nullptr ? reason : "OpenSSL gives no reason"));
}

Owned<BIO> create_file(const std::filesystem::path& path) {
  return {require(BIO_new_file(path.c_str(), "w")), BIO_free_all};
}

/// A new key and its certificate.
class Certificate {
 public:
  Certificate(const std::string& common_name, long serial) {
    constexpr long day = 24L * 60 * 60;
    X509* x509 = x509_.get();
    require(X509_set_version(x509, X509_VERSION_3));
    require(ASN1_INTEGER_set(X509_get_serialNumber(x509), serial));
    require(X509_gmtime_adj(X509_getm_notBefore(x509), -day));
    require(X509_gmtime_adj(X509_getm_notAfter(x509), 30 * day));
    require(X509_set_pubkey(x509, key_.get()));
    const auto* name = reinterpret_cast<const unsigned char*>(common_name.c_str());
    Owned<X509_NAME> subject(require(X509_NAME_new()), X509_NAME_free);
    require(X509_NAME_add_entry_by_txt(subject.get(), "CN", MBSTRING_UTF8, name, -1, -1, 0));
    require(X509_set_subject_name(x509, subject.get()));
  }

  Certificate& extend(int id, const char* value) {
    const Owned<X509_EXTENSION> extension(require(X509V3_EXT_conf_nid(nullptr, nullptr, id, value)),
                                          X509_EXTENSION_free);
    require(X509_add_ext(x509_.get(), extension.get(), -1));
    return *this;
  }

  void issue(const Certificate& issuer, const Identity& files) {
    require(X509_set_issuer_name(x509_.get(), X509_get_subject_name(issuer.x509_.get())));
    require(X509_sign(x509_.get(), issuer.key_.get(), EVP_sha256()));
    require(PEM_write_bio_X509(create_file(files.certificate).get(), x509_.get()));
    require(PEM_write_bio_PrivateKey(create_file(files.key).get(), key_.get(), nullptr, nullptr, 0,
                                     nullptr, nullptr));
  }

 private:
  Owned<EVP_PKEY> key_{require(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256")), EVP_PKEY_free};
  Owned<X509> x509_{require(X509_new()), X509_free};
};

}  // namespace

Certificates::Certificates() : directory_(std::make_unique<detail::TempDirectory>()) {
  // Named after its directory, so that no two authorities share a name.
  Certificate root(directory_->path().filename(), 1);
  root.extend(NID_basic_constraints, "critical,CA:TRUE")
      .extend(NID_key_usage, "critical,keyCertSign")
      .issue(root, files("authority"));
  Certificate("localhost", 2)
      .extend(NID_subject_alt_name, "DNS:localhost,IP:127.0.0.1")
      .issue(root, server());
  Certificate("other.invalid", 3)
      .extend(NID_subject_alt_name, "DNS:other.invalid")
      .issue(root, other_host());
  Certificate("client", 4).extend(NID_ext_key_usage, "clientAuth").issue(root, client());
}

Certificates::~Certificates() = default;

const Certificates& Certificates::shared() {
  static const Certificates certificates;
  return certificates;
}

std::filesystem::path Certificates::authority() const { return files("authority").certificate; }

Identity Certificates::server() const { return files("server"); }

Identity Certificates::other_host() const { return files("other-host"); }

Identity Certificates::client() const { return files("client"); }

Identity Certificates::files(const char* name) const {
  const std::string stem = directory_->path() / name;
  return {stem + ".crt", stem + ".key"};
}

}  // namespace redgrid::testing
