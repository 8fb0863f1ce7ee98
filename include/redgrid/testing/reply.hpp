#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace redgrid::testing {

/// A server's reply. Asking for a kind that it is not throws, with the reply in the message.
class Reply {
 public:
  /// The text of an error reply.
  struct Error {
    std::string message;
  };
  /// Nil, a status or bulk string, an integer, an array or an error.
  using Value = std::variant<std::monostate, std::string, std::int64_t, std::vector<Reply>, Error>;

  explicit Reply(Value value) : value_(std::move(value)) {}

  /// Whether it is nil.
  [[nodiscard]] bool is_nil() const { return std::holds_alternative<std::monostate>(value_); }
  /// Whether it is an error.
  [[nodiscard]] bool is_error() const { return std::holds_alternative<Error>(value_); }

  /// The status or bulk string.
  [[nodiscard]] std::string text() const;
  /// The integer.
  [[nodiscard]] std::int64_t integer() const;
  /// The elements of an array.
  [[nodiscard]] std::vector<Reply> elements() const;
  /// The elements of an array of strings.
  [[nodiscard]] std::vector<std::string> texts() const;
  /// One element of an array.
  [[nodiscard]] Reply operator[](std::size_t index) const;
  /// The text of an error.
  [[nodiscard]] std::string error() const;
  /// Throws if it is an error: for a command whose reply matters no further.
  void check() const;

  /// Prints it for a person to read.
  friend std::ostream& operator<<(std::ostream& out, const Reply& reply);

 private:
  Value value_;
};

}  // namespace redgrid::testing
