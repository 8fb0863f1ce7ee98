#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "os/descriptor.hpp"

namespace redgrid::testing::detail {

/// A new private directory, removed with this object.
class TempDirectory {
 public:
  TempDirectory() {
    std::string pattern = std::filesystem::temp_directory_path() / "redgrid-XXXXXX";
    checked(::mkdtemp(pattern.data()) != nullptr ? 0 : -1, "mkdtemp");
    path_ = pattern;
  }
  TempDirectory(const TempDirectory&) = delete;
  TempDirectory& operator=(const TempDirectory&) = delete;
  ~TempDirectory() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace redgrid::testing::detail
