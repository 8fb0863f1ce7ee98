#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <redgrid/duration.hpp>

namespace redgrid::detail {

/// Where settings come from.
struct Origin {
  std::string label;     ///< How a message names it.
  std::string folder{};  ///< What stands in for Java's class path.

  static std::shared_ptr<const Origin> of_file(const std::string& path);
  /// Throws `Errc::invalid_config`. A `line` of zero is left out.
  [[noreturn]] void fail(int line, std::string_view cause) const;
};

/// A value in a file or in the environment, which knows where it stands.
///
/// A reader throws `Errc::invalid_config` if the value is not of its kind. No message repeats a
/// value, because a slip of the pen can put a password anywhere.
struct Setting {
  enum class Shape { null, scalar, list, map };

  std::shared_ptr<const Origin> origin;
  int line = 0;
  std::string key{};   ///< In full, as written.
  std::string name{};  ///< Its key within its parent.
  Shape shape = Shape::null;
  std::string value{};
  std::string tag{};  ///< A YAML tag, which names a Java class.
  std::vector<Setting> children{};

  /// One setting for each environment variable.
  static std::vector<Setting> of_environment(const std::string& folder = {});

  /// The child called `child_name`, unless it is missing or null.
  [[nodiscard]] const Setting* find(std::string_view child_name) const;
  [[nodiscard]] bool empty() const { return value.empty() && tag.empty() && children.empty(); }

  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] int integer(int least, int most = INT32_MAX) const;
  [[nodiscard]] Duration duration() const;
  /// The file that a path, a `file:` URL or a `classpath:` name stands for.
  [[nodiscard]] std::string path() const;
  /// The items of a list, or of text with commas.
  [[nodiscard]] std::vector<Setting> items() const;
  [[nodiscard]] const std::vector<Setting>& entries() const;

  /// The option that the text names, in any relaxed spelling.
  template <class T>
  [[nodiscard]] T choice(std::initializer_list<std::pair<std::string_view, T>> options) const {
    std::vector<std::string_view> names;
    for (const auto& option : options) names.push_back(option.first);
    return options.begin()[index_among(names)].second;
  }
  [[nodiscard]] std::size_t index_among(const std::vector<std::string_view>& names) const;

  /// Its origin, line and key, for a message.
  [[nodiscard]] std::string place() const;
  [[noreturn]] void fail(std::string_view cause) const;
  /// Refuses the key, which its reader knows as `spelt`, and suggests one of `known`.
  [[noreturn]] void fail_unknown(std::string_view spelt, std::span<const std::string> known) const;
  /// Refuses a `${variable}` that has no value; `form` shows how to give it a default.
  [[noreturn]] void fail_unset(std::string_view placeholder, std::string_view form) const;
};

}  // namespace redgrid::detail
