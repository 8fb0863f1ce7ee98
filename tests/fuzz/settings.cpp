#include "fuzz/settings.hpp"

#include <sstream>
#include <utility>

#include <unistd.h>

#include "config/file.hpp"
#include "config/validate.hpp"
#include "fuzz/target.hpp"

namespace redgrid {
namespace {

std::map<std::string, std::string>& files() {
  static std::map<std::string, std::string> current;
  return current;
}

}  // namespace

// These two take the place of core/disk.cpp.

std::filesystem::file_type detail::type_of_file(const std::string& path) {
  using enum std::filesystem::file_type;
  return files().contains(path) ? regular : not_found;
}

std::string detail::read_file(const std::string& path, std::string_view context) {
  if (!files().contains(path)) refuse_file(context, path, "there is no such file");
  return files()[path];
}

void fuzz::check_settings(Surroundings surroundings, const std::function<Config()>& read,
                          std::string_view hidden) {
  files() = std::move(surroundings.files);
  std::vector<char*> variables;
  for (std::string& variable : surroundings.environment) variables.push_back(variable.data());
  variables.push_back(nullptr);

  char** const real = std::exchange(environ, variables.data());
  const auto config = attempt(Errc::invalid_config, read, hidden);
  environ = real;
  if (!config) return;

  std::ostringstream printed;
  printed << *config;
  require(hidden.empty() || !contains(printed.str(), hidden), "a password is not printed");
  attempt(
      Errc::invalid_config,
      [&] {
        detail::validate(*config);
        return true;
      },
      hidden);
}

}  // namespace redgrid
