#include <cstddef>
#include <iterator>
#include <utility>

#include <fmt/format.h>

#include <redgrid/codec/scalar.hpp>

#include "codec/highway_hash.hpp"
#include "codec/json_syntax.hpp"
#include "services/remote/messages.hpp"

namespace redgrid::detail::remote::jackson {
namespace {

using Type = ReplyMessage::Type;

constexpr std::string_view blanks = " \t\r\n";

std::string_view trim(std::string_view text) {
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

// Cuts an array into its elements, or an object into its names and values in turn. They are left
// as they are, because only the method knows what types to read them as.
std::vector<std::string_view> split(std::string_view json, char opening) {
  json = trim(json);
  if (!json.starts_with(opening)) fail_decode("expected a message in Jackson's JSON");
  std::vector<std::string_view> parts;
  std::size_t start = 1;
  std::size_t depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < json.size(); ++i) {
    const char next = json[i];
    if (quoted) {
      quoted = next != '"';
      if (next == '\\') ++i;
      continue;
    }
    quoted = next == '"';
    if (next == '[' || next == '{') ++depth;
    if (next == ']' || next == '}') --depth;
    if (depth == 0 || (depth == 1 && (next == ',' || next == ':'))) {
      const std::string_view part = trim(json.substr(start, i - start));
      if (!part.empty()) parts.push_back(part);
      if (depth == 0) return parts;
      start = i + 1;
    }
  }
  fail_decode("the JSON is cut short");
}

Value as_value(std::string_view json) { return json == "null" ? std::nullopt : Value(json); }

class Members {
 public:
  explicit Members(std::string_view object) : parts_(split(object, '{')) {}

  /// The JSON of a member, which is null if absent.
  std::string_view operator[](std::string_view name) const {
    for (std::size_t i = 0; i + 1 < parts_.size(); i += 2) {
      if (parts_[i].substr(1, parts_[i].size() - 2) == name) return parts_[i + 1];
    }
    return "null";
  }
  [[nodiscard]] bool has(std::string_view name) const { return (*this)[name] != "null"; }
  [[nodiscard]] std::string_view required(std::string_view name) const {
    if (!has(name)) fail_decode(fmt::format("the message has no {}", name));
    return (*this)[name];
  }
  [[nodiscard]] std::string text(std::string_view name) const {
    return parse_scalar<std::string>(Codec::jackson, required(name));
  }
  [[nodiscard]] std::optional<Milliseconds> time(std::string_view name) const {
    if (!has(name)) return std::nullopt;
    return Milliseconds(parse_scalar<std::int64_t>(Codec::jackson, (*this)[name]));
  }

 private:
  std::vector<std::string_view> parts_;
};

std::string begin_message(std::string_view name, std::string_view id) {
  std::string json = fmt::format(R"({{"@class":"org.redisson.remote.RemoteService{}","id":)", name);
  append_json_string(id, json);
  return json;
}

// An exception's text need not be UTF-8, as JSON must.
void append_any_text(std::string_view text, std::string& json) {
  const std::size_t size = json.size();
  try {
    append_json_string(text, json);
  } catch (const Error&) {
    json.resize(size);
    append_json_string(fmt::format("{:?}", text), json);
  }
}

std::string describe_exception(std::string_view json) {
  const Members exception(json);
  std::string text = exception.text(class_key);
  if (exception.has("message")) text.append(": ").append(exception.text("message"));
  return text;
}

}  // namespace

std::string write_request(const RequestMessage& request) {
  std::string json = begin_message("Request", request.id);
  const auto out = std::back_inserter(json);
  append_json_string(request.caller, json += R"(,"executorId":)");
  append_json_string(request.method, json += R"(,"methodName":)");
  const auto signature = hash128(request.java_parameters);
  fmt::format_to(out, R"(,"date":{},"signature":[{},{}])", request.date.count(),
                 static_cast<std::int64_t>(signature[0]), static_cast<std::int64_t>(signature[1]));

  json += R"(,"args":["[Ljava.lang.Object;",[)";
  for (const Value& argument : request.arguments) {
    if (&argument != request.arguments.data()) json += ',';
    json += argument ? std::string_view(*argument) : "null";
  }
  json += R"(]],"options":{)";
  const auto append_timeout = [&](std::string_view name, std::optional<Milliseconds> timeout) {
    if (!timeout) return;
    if (!json.ends_with('{')) json += ',';
    fmt::format_to(out, R"("{}":["java.lang.Long",{}])", name, timeout->count());
  };
  append_timeout("ackTimeoutInMillis", request.ack_timeout);
  append_timeout("executionTimeoutInMillis", request.result_timeout);
  json += "}}";
  return json;
}

void read_request(std::string_view bytes, RequestMessage& request) {
  const Members members(bytes);
  request.codec = Codec::jackson;
  request.id = members.text("id");
  request.caller = members.text("executorId");
  request.date = members.time("date").value_or(since_epoch());
  const Members options(members.required("options"));
  request.ack_timeout = options.time("ackTimeoutInMillis");
  request.result_timeout = options.time("executionTimeoutInMillis");
  request.method = members.text("methodName");
  if (!members.has("args")) return;
  const auto wrapped = split(members["args"], '[');
  if (wrapped.size() != 2) fail_decode("the arguments are not a Java Object[]");
  for (const std::string_view argument : split(wrapped[1], '[')) {
    request.arguments.push_back(as_value(argument));
  }
}

std::string write_reply(const ReplyMessage& reply) {
  if (reply.type == Type::ack) return begin_message("Ack", reply.id) + '}';
  if (reply.type == Type::cancelled) {
    return begin_message("CancelResponse", reply.id) + R"(,"canceled":true})";
  }
  std::string json = begin_message("Response", reply.id);
  if (reply.type == Type::error) {
    json += R"(,"error":{"@class":"java.lang.RuntimeException","message":)";
    append_any_text(*reply.content, json);
    json += '}';
  } else if (reply.content) {
    json.append(R"(,"result":)").append(*reply.content);
  }
  json += '}';
  return json;
}

ReplyMessage read_reply(std::string_view bytes) {
  const Members members(bytes);
  std::string id = members.text("id");
  const std::string name = members.text(class_key);
  if (name.ends_with("Ack")) return {Type::ack, std::move(id)};
  if (name.ends_with("CancelResponse")) return {Type::cancelled, std::move(id)};
  if (!members.has("error")) return {Type::result, std::move(id), as_value(members["result"])};
  try {
    return {Type::error, id, describe_exception(members["error"])};
  } catch (const Error&) {
    return {Type::error, std::move(id), "an exception that cannot be read"};
  }
}

bool interrupts(std::string_view message) {
  try {
    return Members(message)["mayInterruptIfRunning"] != "false";
  } catch (const Error&) {
    return true;
  }
}

}  // namespace redgrid::detail::remote::jackson
