#include <string>
#include <string_view>

#include <redgrid/error.hpp>

#include "core/error_names.hpp"

namespace redgrid {
namespace {

struct Names {
  std::string_view identifier;
  std::string_view message;
};

Names names_of(Errc code) {
  // clang-format off
  switch (code) {
    case Errc::timeout:           return {"timeout",           "timed out"};
    case Errc::outcome_unknown:   return {"outcome_unknown",   "outcome unknown"};
    case Errc::cancelled:         return {"cancelled",         "cancelled"};
    case Errc::unreachable:       return {"unreachable",       "server unreachable"};
    case Errc::auth_failed:       return {"auth_failed",       "authentication failed"};
    case Errc::tls_failed:        return {"tls_failed",        "TLS failed"};
    case Errc::permission_denied: return {"permission_denied", "permission denied"};
    case Errc::backlog_full:      return {"backlog_full",      "backlog full"};
    case Errc::shut_down:         return {"shut_down",         "client shut down"};
    case Errc::forked:            return {"forked",            "client used after fork"};
    case Errc::wrong_type:        return {"wrong_type",        "key holds another type"};
    case Errc::server_error:      return {"server_error",      "server error"};
    case Errc::protocol_error:    return {"protocol_error",    "protocol error"};
    case Errc::encode_failed:     return {"encode_failed",     "cannot encode value"};
    case Errc::decode_failed:     return {"decode_failed",     "cannot decode value"};
    case Errc::invalid_argument:  return {"invalid_argument",  "invalid argument"};
    case Errc::invalid_config:    return {"invalid_config",    "invalid configuration"};
    case Errc::not_configured:    return {"not_configured",    "object not configured"};
    case Errc::not_replicated:    return {"not_replicated",    "not replicated"};
    case Errc::lock_lost:         return {"lock_lost",         "lock lost"};
    case Errc::conflict:          return {"conflict",          "conflict"};
    case Errc::remote_error:      return {"remote_error",      "remote error"};
    case Errc::would_deadlock:    return {"would_deadlock",    "call would deadlock"};
    case Errc::callback_failed:   return {"callback_failed",   "callback failed"};
  }
  // clang-format on
  return {"unknown", "unknown error"};
}

class Category final : public std::error_category {
 public:
  [[nodiscard]] const char* name() const noexcept override { return "redgrid"; }

  [[nodiscard]] std::string message(int code) const override {
    return std::string(names_of(static_cast<Errc>(code)).message);
  }
};

}  // namespace

std::string_view detail::identifier_of(Errc code) noexcept { return names_of(code).identifier; }

const std::error_category& error_category() noexcept {
  // Never destroyed: a static client may still report errors at exit.
  static const auto& category = *new Category;
  return category;
}

}  // namespace redgrid
