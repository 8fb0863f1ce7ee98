#include "config/file.hpp"

#include <fmt/format.h>

#include "config/syntax/words.hpp"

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

std::string read_text(const std::string& path, std::string_view context) {
  std::string text = read_file(path, context);
  if (text.contains('\0')) refuse_file(context, path, "it is not text in UTF-8");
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

}  // namespace redgrid::detail
