#include <iomanip>
#include <ostream>
#include <sstream>
#include <stdexcept>

#include <redgrid/testing/reply.hpp>

namespace redgrid::testing {
namespace {

[[noreturn]] void throw_unexpected(const Reply& reply, const char* expected) {
  std::ostringstream message;
  message << "expected " << expected << ", but the reply is " << reply;
  throw std::runtime_error(message.str());
}

template <class Kind>
const Kind& as(const Reply::Value& value, const char* expected) {
  if (const auto* kind = std::get_if<Kind>(&value)) return *kind;
  throw_unexpected(Reply(value), expected);
}

}  // namespace

std::string Reply::text() const { return as<std::string>(value_, "a string"); }

std::int64_t Reply::integer() const { return as<std::int64_t>(value_, "an integer"); }

std::vector<Reply> Reply::elements() const { return as<std::vector<Reply>>(value_, "an array"); }

std::vector<std::string> Reply::texts() const {
  std::vector<std::string> texts;
  for (const Reply& element : elements()) texts.push_back(element.text());
  return texts;
}

Reply Reply::operator[](std::size_t index) const {
  return as<std::vector<Reply>>(value_, "an array").at(index);
}

std::string Reply::error() const { return as<Error>(value_, "an error").message; }

void Reply::check() const {
  if (is_error()) throw_unexpected(*this, "success");
}

std::ostream& operator<<(std::ostream& out, const Reply& reply) {
  if (reply.is_nil()) return out << "nil";
  if (reply.is_error()) return out << "error " << std::quoted(reply.error());
  if (const auto* text = std::get_if<std::string>(&reply.value_)) return out << std::quoted(*text);
  if (const auto* integer = std::get_if<std::int64_t>(&reply.value_)) return out << *integer;
  out << '[';
  const char* separator = "";
  for (const Reply& element : reply.elements()) out << std::exchange(separator, ", ") << element;
  return out << ']';
}

}  // namespace redgrid::testing
