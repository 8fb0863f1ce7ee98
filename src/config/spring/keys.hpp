#pragma once

#include <span>
#include <string_view>

#include "config/keys.hpp"

namespace redgrid::detail {

/// The keys under one prefix of Spring's.
struct SpringKeys {
  std::span<const Key> used;                  ///< In the order in which to apply them.
  std::span<const std::string_view> ignored;  ///< Patterns for `matches`.
};

/// Under `spring.data.redis.` or `spring.redis.`.
extern const SpringKeys redis_keys;
/// Under `spring.ssl.bundle.pem.NAME.`. They need `config.tls`.
extern const SpringKeys pem_bundle_keys;
/// Under `spring.ssl.bundle.jks.NAME.`, where PKCS#12 stores go too. They need `config.tls`.
extern const SpringKeys jks_bundle_keys;

}  // namespace redgrid::detail
