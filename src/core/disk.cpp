// All that reading settings asks of the disk, so that a fuzz target can stand in for it.

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include "core/file.hpp"

namespace redgrid::detail {
namespace {

struct Close {
  void operator()(std::FILE* file) const noexcept { std::fclose(file); }
};

}  // namespace

std::filesystem::file_type type_of_file(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::status(path, ignored).type();
}

std::string read_file(const std::string& path, std::string_view context) {
  std::string bytes(max_file_size + 1, '\0');
  const std::unique_ptr<std::FILE, Close> file(std::fopen(path.c_str(), "rbe"));
  const std::size_t size = file ? std::fread(bytes.data(), 1, bytes.size(), file.get()) : 0;
  if (!file || std::ferror(file.get()) != 0) {
    refuse_file(context, path, std::generic_category().message(errno));
  }
  if (size > max_file_size) refuse_file(context, path, "it is larger than the limit of 1 MiB");
  return bytes.substr(0, size);
}

}  // namespace redgrid::detail
