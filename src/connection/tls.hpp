#pragma once

#include <memory>
#include <string>

#include "core/engine.hpp"

struct ssl_ctx_st;
struct ssl_st;

namespace redgrid::detail {

/// A client's certificates and the rules for trusting a server, read once.
class Tls final : public Service {
 public:
  /// Throws `Errc::invalid_config` for a file that cannot be used.
  explicit Tls(Engine& engine);

  /// A session that will accept only `host`. The caller owns it.
  [[nodiscard]] ssl_st* new_session(const std::string& host) const;

  /// Why a session refused the server's certificate; empty if it did not.
  [[nodiscard]] std::string rejection(const ssl_st* session) const;

 private:
  struct Free {
    void operator()(ssl_ctx_st* context) const noexcept;
  };

  void choose_ciphers();
  void trust_authorities();
  void present_certificate();

  const TlsConfig& config_;
  std::unique_ptr<ssl_ctx_st, Free> context_;
};

}  // namespace redgrid::detail
