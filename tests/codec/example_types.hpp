#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <redgrid/json.hpp>

// The Java classes behind the golden vectors.
namespace redgrid::test {

struct Point {
  int x = 0;
  int y = 0;
  bool operator==(const Point&) const = default;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Point, x, y)

struct User {
  std::optional<std::string> name;
  std::int64_t id = 0;
  std::optional<std::int64_t> version;
  bool active = false;
  double score = 0;
  std::optional<std::vector<std::string>> tags;
  std::optional<Point> home;
  bool operator==(const User&) const = default;
};

inline void to_json(nlohmann::json& json, const User& user) {
  const auto nullable = [](const auto& value) {
    return value ? nlohmann::json(*value) : nlohmann::json();
  };
  json = {{"name", nullable(user.name)}, {"id", user.id},       {"version", nullable(user.version)},
          {"active", user.active},       {"score", user.score}, {"tags", nullable(user.tags)},
          {"home", nullable(user.home)}};
}

inline void from_json(const nlohmann::json& json, User& user) {
  const auto nullable = [&]<class T>(const char* key, std::optional<T>& value) {
    if (json.contains(key) && !json[key].is_null()) value = json[key].get<T>();
  };
  nullable("name", user.name);
  json.at("id").get_to(user.id);
  nullable("version", user.version);
  json.at("active").get_to(user.active);
  json.at("score").get_to(user.score);
  nullable("tags", user.tags);
  nullable("home", user.home);
}

}  // namespace redgrid::test

template <>
struct redgrid::JavaClass<redgrid::test::Point> {
  static constexpr auto name = "com.example.Point";
};

template <>
struct redgrid::JavaClass<redgrid::test::User> {
  static constexpr auto name = "com.example.User";
  static constexpr std::array fields{boxed_long("version"), field<test::Point>("home")};
};
