#include <redgrid/error.hpp>

namespace redgrid {
namespace {

class Category final : public std::error_category {
 public:
  [[nodiscard]] const char* name() const noexcept override { return "redgrid"; }

  [[nodiscard]] std::string message(int code) const override {
    // clang-format off
    switch (static_cast<Errc>(code)) {
      case Errc::timeout:           return "timed out";
      case Errc::outcome_unknown:   return "outcome unknown";
      case Errc::cancelled:         return "cancelled";
      case Errc::unreachable:       return "server unreachable";
      case Errc::auth_failed:       return "authentication failed";
      case Errc::tls_failed:        return "TLS failed";
      case Errc::permission_denied: return "permission denied";
      case Errc::backlog_full:      return "backlog full";
      case Errc::shut_down:         return "client shut down";
      case Errc::forked:            return "client used after fork";
      case Errc::wrong_type:        return "key holds another type";
      case Errc::server_error:      return "server error";
      case Errc::protocol_error:    return "protocol error";
      case Errc::encode_failed:     return "cannot encode value";
      case Errc::decode_failed:     return "cannot decode value";
      case Errc::invalid_argument:  return "invalid argument";
      case Errc::invalid_config:    return "invalid configuration";
      case Errc::not_configured:    return "object not configured";
      case Errc::not_replicated:    return "not replicated";
      case Errc::lock_lost:         return "lock lost";
      case Errc::conflict:          return "conflict";
      case Errc::remote_error:      return "remote error";
      case Errc::would_deadlock:    return "call would deadlock";
      case Errc::callback_failed:   return "callback failed";
    }
    // clang-format on
    return "unknown error";
  }
};

}  // namespace

const std::error_category& error_category() noexcept {
  // Never destroyed: a static client may still report errors at exit.
  static const auto& category = *new Category;
  return category;
}

}  // namespace redgrid
