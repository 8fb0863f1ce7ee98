#include <algorithm>
#include <utility>

#include <redgrid/codec/json_reader.hpp>

#include "codec/base64.hpp"
#include "codec/json_syntax.hpp"
#include "codec/kryo.hpp"
#include "codec/number_text.hpp"

namespace redgrid::detail {
namespace {

using Kind = JavaType::Kind;

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_blank(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

bool is_integer(const JavaType& type) {
  return type.kind == Kind::int32 || type.kind == Kind::int64;
}

bool is_real(const JavaType& type) {
  return type.kind == Kind::float32 || type.kind == Kind::float64;
}

double parse_real(std::string_view text, const JavaType& type) {
  return type.kind == Kind::float32 ? parse_number<float>(text) : parse_number<double>(text);
}

template <class Wide>
StoredScalar parse_integer(std::string_view text, const JavaType& type) {
  Wide value = 0;
  const bool fits =
      std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc{};
  if (is_integer(type) &&
      (!fits || std::cmp_less(value, type.min) || std::cmp_greater(value, type.max))) {
    fail_out_of_range();
  }
  return fits ? StoredScalar(value) : StoredScalar(parse_number<double>(text));
}

// "com.example.Outer$Inner" or "[B", but not "example.com".
bool looks_like_class(std::string_view name) {
  if (name == "[B") return true;
  const std::size_t dot = name.rfind('.');
  return dot != std::string_view::npos && dot + 1 < name.size() && name[dot + 1] >= 'A' &&
         name[dot + 1] <= 'Z' && !name.contains(' ');
}

// NOLINTBEGIN(misc-no-recursion): `open` limits the depth
class Reader {
 public:
  Reader(std::string_view text, bool has_class_names, JsonSink& sink)
      : rest_(text), has_class_names_(has_class_names), sink_(sink) {}

  void read_all(const JavaType& type) {
    read_value(type);
    peek();
    if (!rest_.empty()) fail_decode("more bytes follow the JSON value");
  }

 private:
  [[noreturn]] void fail_syntax() const {
    fail_decode(rest_.empty() ? "the JSON is cut short" : "the bytes are not valid JSON");
  }

  // Skips blanks and returns the next byte, or NUL at the end.
  char peek() {
    while (!rest_.empty() && is_blank(rest_.front())) rest_.remove_prefix(1);
    return rest_.empty() ? '\0' : rest_.front();
  }

  bool skip(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  bool accept(char token) { return peek() == token && skip({&token, 1}); }

  void expect(char token) {
    if (!accept(token)) fail_syntax();
  }

  void open(char bracket) {
    expect(bracket);
    if (++depth_ > max_json_depth) fail_decode(json_too_deep);
  }

  void close(char bracket) {
    expect(bracket);
    --depth_;
  }

  void read_value(const JavaType& type) {
    if (!has_class_names_ || peek() != '[' || !open_wrapper(type)) return read_bare_value(type);
    read_bare_value(type);
    close(']');
  }

  // Reads up to the value in ["class name",value], or nothing if this is an ordinary array.
  // Java leaves arrays such as String[] unwrapped, and those can begin with a class name too.
  bool open_wrapper(const JavaType& type) {
    Reader ahead = *this;
    ahead.open('[');
    if (ahead.peek() != '"') return false;
    const std::string name = ahead.read_string();
    if (!ahead.accept(',')) return false;
    const std::string_view value = ahead.rest_;
    const bool is_declared = type.kind == Kind::named && name == type.name;
    if (ahead.peek() != '[' && !is_declared) {
      if (type.kind == Kind::collection || !looks_like_class(name)) return false;
      if (ahead.peek() == '"') {
        ahead.read_string();
        if (ahead.peek() != ']') return false;
      }
    }
    rest_ = value;
    depth_ = ahead.depth_;
    return true;
  }

  void read_bare_value(const JavaType& type) {
    if (peek() == '[') return read_array(type);
    if (peek() == '{') return read_object(type);
    read_scalar(type);
  }

  void read_array(const JavaType& type) {
    open('[');
    sink_.begin_array();
    const JavaType& element = type.element();
    for (bool more = peek() != ']'; more; more = accept(',')) read_value(element);
    close(']');
    sink_.end();
  }

  void read_object(const JavaType& type) {
    open('{');
    sink_.begin_object();
    bool awaits_class = has_class_names_;
    for (bool more = peek() != '}'; more; more = accept(',')) {
      std::string name = read_string();
      expect(':');
      // As in Java, only the first names the class. A second is a map's own key.
      if (awaits_class && name == class_key) {
        awaits_class = false;
        read_string();
        continue;
      }
      const JavaField* field = type.find(name);
      sink_.key(std::move(name));
      read_value(field != nullptr ? field->type() : type.element());
    }
    close('}');
    sink_.end();
  }

  void read_scalar(const JavaType& type) {
    if (peek() == '"') return sink_.scalar(read_quoted(type));
    if (skip("true")) return sink_.scalar(true);
    if (skip("false")) return sink_.scalar(false);
    if (skip("null")) return sink_.scalar(nullptr);
    sink_.scalar(read_number(type));
  }

  std::string read_string() {
    expect('"');
    return take_json_string(rest_);
  }

  StoredScalar read_quoted(const JavaType& type) {
    std::string text = read_string();
    if (type.kind == Kind::bytes) return parse_base64(text);
    if (is_real(type) && (text == "NaN" || text == "Infinity" || text == "-Infinity")) {
      return parse_real(text, type);
    }
    return text;
  }

  void skip_digits() {
    const auto count = std::ranges::find_if_not(rest_, is_digit) - rest_.begin();
    if (count == 0) fail_syntax();
    rest_.remove_prefix(static_cast<std::size_t>(count));
  }

  StoredScalar read_number(const JavaType& type) {
    const char* start = rest_.data();
    const bool negative = skip("-");
    if (!skip("0")) skip_digits();
    const char* integer_end = rest_.data();
    if (skip(".")) skip_digits();
    if (skip("e") || skip("E")) {
      if (!skip("+")) skip("-");
      skip_digits();
    }
    const std::string_view text(start, rest_.data());
    if (rest_.data() == integer_end && !is_real(type)) {
      return negative ? parse_integer<std::int64_t>(text, type)
                      : parse_integer<std::uint64_t>(text, type);
    }
    if (is_integer(type)) fail_decode("expected an integer but found a real number");
    return parse_real(text, type);
  }

  std::string_view rest_;
  bool has_class_names_;
  JsonSink& sink_;
  int depth_ = 0;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

void read_json(Codec codec, std::string_view bytes, const JavaType& type, JsonSink& sink) {
  if (codec != Codec::kryo) return Reader(bytes, codec == Codec::jackson, sink).read_all(type);
  const StoredScalar stored = kryo::parse(bytes);
  const auto* text = std::get_if<std::string>(&stored);
  if (text == nullptr) fail_decode("expected a Kryo string that holds JSON");
  Reader(*text, false, sink).read_all(type);
}

}  // namespace redgrid::detail
