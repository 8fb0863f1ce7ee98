#pragma once

#include <filesystem>
#include <memory>

namespace redgrid::testing {

namespace detail {
class TempDirectory;
}

/// The PEM files of a certificate and its private key.
struct Identity {
  std::filesystem::path certificate;
  std::filesystem::path key;
};

/// A new certificate authority and what it has issued, in files that last as long as this object.
class Certificates {
 public:
  Certificates();
  ~Certificates();

  /// The set that every TLS server of this program uses. Any other set is one they distrust.
  static const Certificates& shared();

  /// The authority's certificate.
  [[nodiscard]] std::filesystem::path authority() const;
  /// Names `localhost` and `127.0.0.1`.
  [[nodiscard]] Identity server() const;
  /// Names only `other.invalid`.
  [[nodiscard]] Identity other_host() const;
  /// For a client to present.
  [[nodiscard]] Identity client() const;

 private:
  [[nodiscard]] Identity files(const char* name) const;

  std::unique_ptr<detail::TempDirectory> directory_;
};

}  // namespace redgrid::testing
