#include "core/file.hpp"

#include <fmt/format.h>

#include <redgrid/error.hpp>

#include "core/text.hpp"

namespace redgrid::detail {

void refuse_file(std::string_view context, const std::string& path, std::string_view cause) {
  // A URL, or a file's text, given in place of a path may hold a secret.
  const bool is_path = !path.contains("://") && !path.contains("-----") && !path.contains('\n');
  throw Error(Errc::invalid_config,
              fmt::format("{}cannot use {}: {}", context,
                          is_path ? in_quotes(path) : "a URL or text in place of a path", cause));
}

void refuse_java_key_store(std::string_view bytes, const std::string& path,
                           std::string_view context) {
  if (!bytes.starts_with("\xfe\xed\xfe\xed") && !bytes.starts_with("\xce\xce\xce\xce")) return;
  refuse_file(context, path,
              fmt::format("only Java reads JKS and JCEKS; convert it with: keytool -importkeystore "
                          "-srckeystore {} -destkeystore {} -deststoretype PKCS12",
                          in_quotes(path), in_quotes(path + ".p12")));
}

}  // namespace redgrid::detail
