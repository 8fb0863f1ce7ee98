#pragma once

// Lets every object store any type that has nlohmann's `to_json` and `from_json`.

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <nlohmann/json.hpp>

#include <redgrid/codec/coder.hpp>
#include <redgrid/codec/java_class.hpp>
#include <redgrid/codec/json_reader.hpp>
#include <redgrid/codec/json_writer.hpp>

namespace redgrid::detail {

// NOLINTNEXTLINE(misc-no-recursion): the writer limits the depth
inline void write_json(const nlohmann::json& value, const JsonSlot& slot, JsonWriter& writer) {
  using enum nlohmann::json::value_t;
  switch (value.type()) {
    case null:
      return writer.write_null();
    case boolean:
      return writer.write(value.get<bool>(), slot);
    case number_integer:
      return writer.write(value.get<std::int64_t>(), slot);
    case number_unsigned:
      return writer.write(value.get<std::uint64_t>(), slot);
    case number_float:
      return writer.write(value.get<double>(), slot);
    case string:
      return writer.write(value.get_ref<const std::string&>(), slot);
    case array: {
      if (slot.type->kind == JavaType::Kind::bytes) return writer.write(value.get<Bytes>(), slot);
      const JsonSlot element_slot = writer.begin_array(slot);
      for (const auto& element : value) write_json(element, element_slot, writer);
      return writer.end_array();
    }
    case object:
      writer.begin_object(slot);
      for (const auto& [name, member] : value.get_ref<const nlohmann::json::object_t&>()) {
        if (member.is_null() && writer.omits_nulls()) continue;
        write_json(member, writer.key(name, slot), writer);
      }
      return writer.end_object();
    case binary:
    case discarded:
      fail_encode("nlohmann's binary and discarded values have no JSON form");
  }
}

/// Assembles a `nlohmann::json` from its parts.
class JsonBuilder final : public JsonSink {
 public:
  explicit JsonBuilder(nlohmann::json& root) noexcept : named_(&root) {}

  void scalar(StoredScalar&& value) override {
    std::visit([this]<class V>(V&& held) { next() = std::forward<V>(held); }, std::move(value));
  }
  void begin_array() override { open_.push_back(&(next() = nlohmann::json::value_t::array)); }
  void begin_object() override { open_.push_back(&(next() = nlohmann::json::value_t::object)); }
  void key(std::string&& name) override { named_ = &(*open_.back())[std::move(name)]; }
  void end() override { open_.pop_back(); }

 private:
  nlohmann::json& next() {
    return named_ != nullptr ? *std::exchange(named_, nullptr) : open_.back()->emplace_back();
  }

  nlohmann::json* named_;  // Where the next value goes, unless it is an array's element.
  std::vector<nlohmann::json*> open_;
};

template <class T>
concept JsonConvertible = std::convertible_to<const T&, nlohmann::json> &&
                          requires(const nlohmann::json& json) { json.get<T>(); };

template <JsonConvertible T>
struct JsonCoding<T> {
  static void encode(const Coding<T>& /*self*/, Codec codec, const T& value, std::string& out) {
    JsonWriter writer(codec, out);
    write_json(value, {&java_type<T>()}, writer);
    writer.finish();
  }

  static T decode(const Coding<T>& /*self*/, Codec codec, std::string_view bytes) {
    nlohmann::json json;
    JsonBuilder builder(json);
    read_json(codec, bytes, java_type<T>(), builder);
    if constexpr (std::same_as<T, nlohmann::json>) {
      return json;
    } else {
      try {
        return json.get<T>();
      } catch (const nlohmann::json::exception& error) {
        // These name only types, or the key that was wanted. Others may quote a value.
        const bool wrong_type = error.id >= 302 && error.id <= 306;
        const bool missing_part = error.id == 401 || error.id == 403;
        if (wrong_type || missing_part) fail_decode(error.what());
        throw;
      }
    }
  }

  static constexpr Coding<T> coding{encode, decode};
};

}  // namespace redgrid::detail
