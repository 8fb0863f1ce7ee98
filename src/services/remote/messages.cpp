#include "services/remote/messages.hpp"

#include <cstddef>
#include <utility>

#include "codec/number_text.hpp"

namespace redgrid::detail::remote {
namespace {

// A binary message is this mark and then its fields: each `<length>:<bytes>`, or `-` for null.
constexpr std::string_view mark = "redgrid1";

class FieldWriter {
 public:
  FieldWriter() {
    bytes_.reserve(256);
    bytes_ += mark;
  }

  void text(std::string_view field) {
    append_number(field.size(), bytes_);
    bytes_.append(1, ':').append(field);
  }
  void number(std::int64_t field) { text(std::to_string(field)); }
  void value(const Value& field) { field ? text(*field) : null(); }
  void time(std::optional<Milliseconds> field) { field ? number(field->count()) : null(); }

  [[nodiscard]] std::string finish() { return std::move(bytes_); }

 private:
  void null() { bytes_ += '-'; }

  std::string bytes_;
};

class FieldReader {
 public:
  explicit FieldReader(std::string_view message) : rest_(message.substr(mark.size())) {}

  std::string_view text() {
    const std::size_t colon = rest_.find(':');
    if (colon == std::string_view::npos) fail_decode("the message is cut short");
    const auto size = parse_number<std::size_t>(rest_.substr(0, colon));
    const std::string_view field = rest_.substr(colon + 1, size);
    if (field.size() != size) fail_decode("the message is cut short");
    rest_.remove_prefix(colon + 1 + size);
    return field;
  }
  template <class Enum>
  Enum choice(Enum last) {
    const auto index = parse_number<unsigned>(text());
    if (index > static_cast<unsigned>(last)) fail_decode("the message is of an unknown kind");
    return static_cast<Enum>(index);
  }
  Value value() { return skip_null() ? std::nullopt : Value(text()); }
  std::optional<Milliseconds> time() {
    if (skip_null()) return std::nullopt;
    return Milliseconds(parse_number<std::int64_t>(text()));
  }

  [[nodiscard]] bool at_end() const { return rest_.empty(); }

 private:
  bool skip_null() {
    if (!rest_.starts_with('-')) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view rest_;
};

void read_fields(std::string_view bytes, RequestMessage& request) {
  FieldReader fields(bytes);
  request.id = fields.text();
  request.caller = fields.text();
  request.ack_timeout = fields.time();
  request.result_timeout = fields.time();
  request.date = fields.time().value_or(Milliseconds());
  request.codec = fields.choice(Codec::kryo);
  request.method = fields.text();
  while (!fields.at_end()) request.arguments.push_back(fields.value());
}

// So that times from outside can be added up.
void check_range(std::optional<Milliseconds>& time) {
  if (time) time = Duration(*time).milliseconds();
}

}  // namespace

std::string write_request(const RequestMessage& request) {
  if (request.codec == Codec::jackson) return jackson::write_request(request);
  FieldWriter fields;
  fields.text(request.id);
  fields.text(request.caller);
  fields.time(request.ack_timeout);
  fields.time(request.result_timeout);
  fields.time(request.date);
  fields.number(static_cast<std::int64_t>(request.codec));
  fields.text(request.method);
  for (const Value& argument : request.arguments) fields.value(argument);
  return fields.finish();
}

RequestMessage read_request(std::string_view bytes) {
  // Until a request says otherwise, its caller is taken to wait for an answer.
  RequestMessage request{.result_timeout = Milliseconds()};
  try {
    bytes.starts_with(mark) ? read_fields(bytes, request) : jackson::read_request(bytes, request);
  } catch (const Error& error) {
    if (request.caller.empty()) throw;
    request.defect = error.what();
  }
  check_range(request.ack_timeout);
  check_range(request.result_timeout);
  return request;
}

std::string write_reply(Codec codec, const ReplyMessage& reply) {
  if (codec == Codec::jackson) return jackson::write_reply(reply);
  FieldWriter fields;
  fields.number(static_cast<std::int64_t>(reply.type));
  fields.text(reply.id);
  fields.value(reply.content);
  return fields.finish();
}

ReplyMessage read_reply(std::string_view bytes) {
  if (!bytes.starts_with(mark)) return jackson::read_reply(bytes);
  FieldReader fields(bytes);
  return {fields.choice(ReplyMessage::Type::cancelled), std::string(fields.text()), fields.value()};
}

}  // namespace redgrid::detail::remote
