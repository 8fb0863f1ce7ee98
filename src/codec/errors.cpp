#include <exception>
#include <string>
#include <typeinfo>

#include <boost/core/demangle.hpp>

#include <redgrid/codec/errors.hpp>

namespace redgrid::detail {
namespace {

// Parsers like to quote their input, so only the text of an `Error` is trusted to hold no secret.
std::string current_cause() {
  try {
    throw;
  } catch (const Error& error) {
    return error.what();
  } catch (const std::exception& error) {
    return "the codec threw " + boost::core::demangle(typeid(error).name());
  } catch (...) {
    return "the codec threw an unknown exception";
  }
}

bool is_json_literal(std::string_view bytes) {
  return bytes == "true" || bytes == "false" || bytes == "null" ||
         (!bytes.empty() && bytes.find_first_not_of("0123456789+-.eE") == std::string_view::npos);
}

// Text that `tried` reads too is blamed on no other codec.
Codec likely_writer(Codec tried, std::string_view bytes) {
  const char first = bytes.empty() ? '\0' : bytes.front();
  if (first >= 0x01 && first <= 0x0a) return Codec::kryo;
  if (bytes.starts_with(R"({"@class":)") || bytes.starts_with(R"(["java.)")) return Codec::jackson;
  if (first == '"') return tried == Codec::jackson ? tried : Codec::typed_json;
  if (first == '{' || first == '[') return tried == Codec::kryo ? Codec::typed_json : tried;
  return is_json_literal(bytes) && tried != Codec::kryo ? tried : Codec::plain;
}

std::string_view advice(Codec writer) {
  switch (writer) {
    case Codec::plain:
      return "; these bytes look like plain text: set Codec::plain";
    case Codec::typed_json:
      return "; these bytes look like JSON: set Codec::typed_json";
    case Codec::jackson:
      return "; these bytes look like JSON with Java class names: set Codec::jackson";
    case Codec::kryo:
      return "; these bytes look like Kryo: set Codec::kryo";
  }
  return {};
}

}  // namespace

void fail_encode(std::string_view cause) { throw Error(Errc::encode_failed, std::string(cause)); }

void fail_decode(std::string_view cause) { throw Error(Errc::decode_failed, std::string(cause)); }

void fail_out_of_range() { fail_decode("the stored number is out of range for its C++ type"); }

void rethrow_as_encode_error() {
  std::throw_with_nested(Error(Errc::encode_failed, current_cause()));
}

void rethrow_as_decode_error(Codec tried, std::string_view bytes) {
  std::string message = current_cause();
  const Codec writer = likely_writer(tried, bytes);
  // A codec that delegates to a `Coder` has been given the advice already.
  if (writer != tried && !message.ends_with(advice(writer))) message += advice(writer);
  std::throw_with_nested(Error(Errc::decode_failed, message));
}

}  // namespace redgrid::detail
