#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <redgrid/codec/bytes.hpp>
#include <redgrid/codec/codec.hpp>
#include <redgrid/codec/java_class.hpp>

namespace redgrid::detail {

/// The place that a value is about to fill.
struct JsonSlot {
  /// What Java declares there, which decides whether Jackson names the value's class.
  enum class Declared {
    top,        ///< Nothing: this is the stored value itself.
    primitive,  ///< The value's own type, and a primitive if it is a number.
    boxed,      ///< The value's own class.
    object,     ///< Only `Object`.
  };

  const JavaType* type;
  Declared declared = Declared::top;
  std::string_view property{};  ///< The nearest struct property around it, for error messages.
};

/// Appends one JSON value to a string, byte for byte as Jackson would.
class JsonWriter {
 public:
  JsonWriter(Codec codec, std::string& out) noexcept : codec_(codec), out_(out) {}

  void write_null();
  void write(bool value, const JsonSlot& slot);
  void write(std::int64_t value, const JsonSlot& slot);
  void write(std::uint64_t value, const JsonSlot& slot);
  void write(double value, const JsonSlot& slot);
  void write(std::string_view value, const JsonSlot& slot);
  void write(const Bytes& value, const JsonSlot& slot);

  /// Opens an array, and returns the slot of its elements.
  [[nodiscard]] JsonSlot begin_array(const JsonSlot& slot);
  void end_array();

  void begin_object(const JsonSlot& slot);
  /// Names the next member of the object in `slot`, and returns that member's slot.
  [[nodiscard]] JsonSlot key(std::string_view text, const JsonSlot& slot);
  void end_object();

  /// Whether an object's null members are to be left out, as Java does.
  [[nodiscard]] bool omits_nulls() const noexcept {
    return codec_ == Codec::typed_json || codec_ == Codec::jackson;
  }

  /// Call this last. Under Kryo it turns the whole output into a Kryo string.
  void finish();

 private:
  void separate();
  void open(char bracket);
  void close(char bracket);
  void quote(std::string_view text);
  void name(std::string_view text);
  template <class Append>
  void scalar(std::string_view java_name, const JsonSlot& slot, const Append& append);

  Codec codec_;
  std::string& out_;
  int depth_ = 0;
  bool after_value_ = false;
};

}  // namespace redgrid::detail
