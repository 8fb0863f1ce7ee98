#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <openssl/evp.h>
#include <openssl/x509.h>

#include <redgrid/config.hpp>

namespace redgrid::detail {

/// Certificates and perhaps a private key, in PEM or PKCS#12. Throws `Errc::invalid_config`.
class KeyStore {
 public:
  template <class T>
  using Owned = std::unique_ptr<T, void (*)(T*)>;

  /// Takes `pem` if there is any, and else reads `file`. `setting` names the pair, as in "ca".
  KeyStore(std::string_view setting, const std::string& file, const std::string& pem,
           const Secret& password);

  /// At least one; the key's own comes first.
  [[nodiscard]] std::vector<Owned<X509>> certificates() const;
  [[nodiscard]] Owned<EVP_PKEY> key() const;

  /// Throws OpenSSL's latest complaint, as a fault of this store, unless it `succeeded`.
  void require(bool succeeded, std::string_view remedy = {}) const;

 private:
  struct Contents {
    std::vector<Owned<X509>> certificates;
    Owned<EVP_PKEY> key{nullptr, EVP_PKEY_free};
  };

  [[nodiscard]] bool is_pem() const;
  [[nodiscard]] Owned<BIO> open() const;
  [[nodiscard]] Contents unpack_pkcs12() const;

  std::string subject_;
  std::string bytes_;
  const Secret& password_;
};

}  // namespace redgrid::detail
