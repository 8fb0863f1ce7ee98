#pragma once

#include <stdexcept>
#include <string>
#include <system_error>

namespace redgrid {

/// Why an operation failed.
enum class Errc {
  timeout = 1,        ///< The deadline passed, and the call changed nothing.
  outcome_unknown,    ///< A write was sent but not answered: it ran once or not at all.
  cancelled,          ///< Stopped by `cancel()`, a stop token or a cancellation slot.
  unreachable,        ///< No connection to the server could be made or kept.
  auth_failed,        ///< The server refused the credentials.
  tls_failed,         ///< The TLS handshake failed, as when a certificate is not trusted.
  permission_denied,  ///< The user's ACL forbids the command, key or channel.
  backlog_full,       ///< Too many calls or messages are waiting.
  shut_down,          ///< The client has been shut down.
  forked,             ///< The client belongs to the parent of this process.
  wrong_type,         ///< The key holds another kind of object.
  server_error,       ///< Any other error reply.
  protocol_error,     ///< The server's reply is malformed or has an unexpected shape.
  encode_failed,      ///< The codec cannot represent a value.
  decode_failed,      ///< The codec cannot read the stored bytes.
  invalid_argument,   ///< An argument is out of range.
  invalid_config,     ///< A setting is malformed, unknown or unsupported.
  not_configured,     ///< The object must be set up first.
  not_replicated,     ///< Too few replicas acknowledged: a grant is undone, a commit stands.
  lock_lost,          ///< A hold ended before the work that relied on it.
  conflict,           ///< What was read has changed since, and nothing was written.
  remote_error,       ///< Work that ran in another process failed.
  would_deadlock,     ///< The call could never finish.
  callback_failed,    ///< A function supplied by the caller threw.
};

/// The category of `Errc` codes.
const std::error_category& error_category() noexcept;

/// Lets an `Errc` convert to, and compare with, a `std::error_code`.
inline std::error_code make_error_code(Errc code) noexcept {
  return {static_cast<int>(code), error_category()};
}

/// What redgrid throws. The message names the object, the cause and the remedy.
class Error : public std::runtime_error {
 public:
  Error(Errc code, const std::string& message) : std::runtime_error(message), code_(code) {}

  /// The cause; compare it with an `Errc`.
  [[nodiscard]] std::error_code code() const noexcept { return make_error_code(code_); }
  /// The cause, for a `switch`.
  [[nodiscard]] Errc errc() const noexcept { return code_; }

 private:
  Errc code_;
};

}  // namespace redgrid

template <>
struct std::is_error_code_enum<redgrid::Errc> : std::true_type {};
