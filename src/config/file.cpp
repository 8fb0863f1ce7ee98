#include "config/file.hpp"

#include <fmt/format.h>

#include <redgrid/error.hpp>

#include "config/syntax/words.hpp"
#include "core/text.hpp"

namespace redgrid::detail {
namespace {

// Text copied from a web page has them. They look like spacing, but would join the key or value.
bool has_no_break_space_near_key(std::string_view line) {
  line = trimmed(line);
  line = trimmed(line.substr(leading_key(line).size()));
  if (line.starts_with(':') || line.starts_with('=')) line = trimmed(line.substr(1));
  return line.starts_with("\xc2\xa0");
}

}  // namespace

void refuse_file(std::string_view context, const std::string& path, std::string_view cause) {
  // A URL, or a file's text, given in place of a path may hold a secret.
  const bool is_path = path.find("://") == std::string::npos &&
                       path.find("-----") == std::string::npos &&
                       path.find('\n') == std::string::npos;
  throw Error(Errc::invalid_config,
              fmt::format("{}cannot use {}: {}", context,
                          is_path ? in_quotes(path) : "a URL or text in place of a path", cause));
}

std::string read_text(const std::string& path, std::string_view context) {
  std::string text = read_file(path, context);
  if (text.find('\0') != std::string::npos) refuse_file(context, path, "it is not text in UTF-8");
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  std::string lines;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\r' || text[i + 1] != '\n') lines += text[i] == '\r' ? '\n' : text[i];
  }
  int number = 0;
  for (const std::string_view line : split(lines, '\n')) {
    ++number;
    if (!has_no_break_space_near_key(line)) continue;
    refuse_file(context, path,
                fmt::format("line {} has a no-break space; use a plain one", number));
  }
  return lines;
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
