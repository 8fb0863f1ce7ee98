#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "config/setting.hpp"

namespace redgrid::detail {

/// Settings by the `relaxed` form of their whole key. Each is a scalar, a null or a list.
using FlatSettings = std::map<std::string, Setting, std::less<>>;

/// Joins nested keys with dots, and gathers `key[0]`, `key[1]` and so on into a list.
FlatSettings flatten(const Setting& document);

/// The properties that a Spring application would see: its files', under the environment's.
class Properties {
 public:
  /// Starts with the environment. `origin` is the main file.
  explicit Properties(std::shared_ptr<const Origin> origin);

  /// Adds a document, which overrides those before it.
  void add(FlatSettings document);

  /// A property with its placeholders replaced, unless it is missing or empty.
  [[nodiscard]] std::optional<Setting> find(std::string_view key) const;
  /// The same for a text that has variables of its own: unknown placeholders stay in it.
  [[nodiscard]] std::optional<Setting> find_text(std::string_view key) const;
  /// Replaces the placeholders of a setting.
  [[nodiscard]] Setting resolved(Setting setting) const;

  [[nodiscard]] const Origin& origin() const { return *origin_; }
  [[nodiscard]] const FlatSettings& in_files() const { return files_; }
  /// Here `A_B_C` has the key `A.B.C`, which stands for both `a.b.c` and `a.b-c`.
  [[nodiscard]] const FlatSettings& in_environment() const { return environment_; }

 private:
  class Resolver;

  [[nodiscard]] const Setting* raw(std::string_view key) const;

  std::shared_ptr<const Origin> origin_;
  FlatSettings environment_;
  FlatSettings files_;
  // What resolving has cost so far, which is limited.
  mutable int placeholders_ = 0;
  mutable std::size_t resolved_bytes_ = 0;
};

}  // namespace redgrid::detail
