#include <cmath>
#include <utility>

#include <redgrid/codec/json_writer.hpp>

#include "codec/base64.hpp"
#include "codec/json_syntax.hpp"
#include "codec/kryo.hpp"
#include "codec/number_text.hpp"

namespace redgrid::detail {
namespace {

using Kind = JavaType::Kind;
using Declared = JsonSlot::Declared;

// Generics are erased, so Java knows a container's element type only from a field's declaration.
JsonSlot element_slot(const JsonSlot& container) {
  const JavaType& type = container.type->element();
  const bool erased = container.declared == Declared::top || container.declared == Declared::object;
  return {&type, erased || type.kind == Kind::any ? Declared::object : Declared::boxed,
          container.property};
}

JsonSlot property_slot(const JavaType& owner, std::string_view name) {
  const JavaField* field = owner.find(name);
  if (field == nullptr) return {&java_type<void>(), Declared::primitive, name};
  const JavaType& type = field->type();
  if (type.kind == Kind::any) return {&type, Declared::object, name};
  return {&type, field->boxed ? Declared::boxed : Declared::primitive, name};
}

// For the classes that Jackson names only where Java could not work them out.
std::string_view if_erased(const JsonSlot& slot, std::string_view java_name) {
  return slot.declared == Declared::object ? java_name : std::string_view();
}

std::string_view object_class(const JavaType& type, std::string_view property) {
  if (type.kind == Kind::named || type.kind == Kind::map) return type.name;
  if (type.kind == Kind::any) return "java.util.HashMap";
  std::string cause = "Codec::jackson needs the Java class of every struct: ";
  cause += "specialise redgrid::JavaClass with its name";
  if (!property.empty()) {
    cause += ", and declare the property ";
    append_json_string(property, cause);
    cause += " with redgrid::field";
  }
  fail_encode(cause);
}

}  // namespace

void JsonWriter::separate() {
  if (std::exchange(after_value_, true)) out_ += ',';
}

void JsonWriter::open(char bracket) {
  if (++depth_ > max_json_depth) fail_encode(json_too_deep);
  separate();
  out_ += bracket;
  after_value_ = false;
}

void JsonWriter::close(char bracket) {
  --depth_;
  out_ += bracket;
  after_value_ = true;
}

void JsonWriter::quote(std::string_view text) {
  separate();
  append_json_string(text, out_);
}

// Under Jackson, a value that has a `java_name` is written as ["name",value].
template <class Append>
void JsonWriter::scalar(std::string_view java_name, const JsonSlot& slot, const Append& append) {
  if (slot.type->kind == Kind::named) java_name = slot.type->name;
  const bool wrapped = codec_ == Codec::jackson && !java_name.empty();
  if (wrapped) {
    open('[');
    quote(java_name);
  }
  separate();
  append();
  if (wrapped) close(']');
}

void JsonWriter::write_null() {
  separate();
  out_ += "null";
}

void JsonWriter::write(bool value, const JsonSlot& slot) {
  scalar({}, slot, [&] { out_ += value ? "true" : "false"; });
}

void JsonWriter::write(std::int64_t value, const JsonSlot& slot) {
  const bool is_long = slot.type->kind == Kind::int64 || !std::in_range<std::int32_t>(value);
  const bool boxed = slot.declared != Declared::primitive;
  scalar(is_long && boxed ? "java.lang.Long" : "", slot, [&] { append_number(value, out_); });
}

void JsonWriter::write(std::uint64_t value, const JsonSlot& slot) {
  if (codec_ == Codec::jackson) return write(to_java_long(value), slot);
  scalar({}, slot, [&] { append_number(value, out_); });
}

void JsonWriter::write(double value, const JsonSlot& slot) {
  const bool is_float = slot.type->kind == Kind::float32;
  const bool finite = is_float ? std::isfinite(static_cast<float>(value)) : std::isfinite(value);
  // These are written as strings, which only a declared type can turn back into numbers.
  if (!finite && !is_float && slot.type->kind != Kind::float64) {
    fail_encode("JSON has no NaN or infinity, unless redgrid::field declares the property");
  }
  const std::string_view java_name = is_float ? "java.lang.Float"
                                     : finite ? ""
                                              : "java.lang.Double";
  scalar(if_erased(slot, java_name), slot, [&] {
    if (!finite) out_ += '"';
    if (is_float) {
      append_number(static_cast<float>(value), out_);
    } else {
      append_number(value, out_);
    }
    if (!finite) out_ += '"';
  });
}

void JsonWriter::write(std::string_view value, const JsonSlot& slot) {
  scalar({}, slot, [&] { append_json_string(value, out_); });
}

void JsonWriter::write(const Bytes& value, const JsonSlot& slot) {
  scalar(if_erased(slot, "[B"), slot, [&] {
    out_ += '"';
    append_base64(value, out_);
    out_ += '"';
  });
}

JsonSlot JsonWriter::begin_array(const JsonSlot& slot) {
  // Every array is wrapped, so Java never takes the user's first element for a class name.
  if (codec_ == Codec::jackson) {
    const bool has_name = slot.type->kind == Kind::collection || slot.type->kind == Kind::named;
    open('[');
    quote(has_name ? slot.type->name : "java.util.ArrayList");
  }
  open('[');
  return element_slot(slot);
}

void JsonWriter::end_array() {
  close(']');
  if (codec_ == Codec::jackson) close(']');
}

void JsonWriter::begin_object(const JsonSlot& slot) {
  open('{');
  if (codec_ == Codec::jackson) {
    name(class_key);
    quote(object_class(*slot.type, slot.property));
  }
}

void JsonWriter::name(std::string_view text) {
  quote(text);
  out_ += ':';
  after_value_ = false;
}

JsonSlot JsonWriter::key(std::string_view text, const JsonSlot& slot) {
  if (codec_ == Codec::jackson && text == class_key) {
    fail_encode(R"(Codec::jackson reserves the key "@class" for Java class names)");
  }
  name(text);
  if (slot.type->kind != Kind::named) return element_slot(slot);
  return property_slot(*slot.type, text);
}

void JsonWriter::end_object() { close('}'); }

void JsonWriter::finish() {
  if (codec_ == Codec::kryo) kryo::append(std::exchange(out_, {}), out_);
}

}  // namespace redgrid::detail
