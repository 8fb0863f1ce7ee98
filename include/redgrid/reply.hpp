#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace redgrid {

/// What a server answered: nil, an integer, text, a list of replies, or an error inside a list.
/// Asking for the wrong kind throws `Errc::protocol_error`.
class Reply {
 public:
  /// The text of an error reply.
  struct Failure {
    std::string message;
  };

  Reply() = default;
  explicit Reply(std::int64_t integer) : value_(integer) {}
  explicit Reply(std::string text) : value_(std::move(text)) {}
  explicit Reply(std::vector<Reply> elements) : value_(std::move(elements)) {}
  explicit Reply(Failure failure) : value_(std::move(failure)) {}

  /// Which kind of reply this is.
  [[nodiscard]] bool is_nil() const noexcept { return is<std::monostate>(); }
  [[nodiscard]] bool is_integer() const noexcept { return is<std::int64_t>(); }
  [[nodiscard]] bool is_text() const noexcept { return is<std::string>(); }
  [[nodiscard]] bool is_list() const noexcept { return is<std::vector<Reply>>(); }
  [[nodiscard]] bool is_error() const noexcept { return is<Failure>(); }

  [[nodiscard]] std::int64_t integer() const { return as<std::int64_t>(*this, "an integer"); }
  /// A bulk string or a status.
  [[nodiscard]] const std::string& text() const { return as<std::string>(*this, "text"); }
  [[nodiscard]] std::string& text() { return as<std::string>(*this, "text"); }
  [[nodiscard]] const std::vector<Reply>& elements() const {
    return as<std::vector<Reply>>(*this, "a list");
  }
  [[nodiscard]] std::vector<Reply>& elements() { return as<std::vector<Reply>>(*this, "a list"); }
  [[nodiscard]] const std::string& error() const { return as<Failure>(*this, "an error").message; }

  /// An element of a list.
  const Reply& operator[](std::size_t index) const { return element(*this, index); }
  Reply& operator[](std::size_t index) { return element(*this, index); }

 private:
  template <class T>
  [[nodiscard]] bool is() const noexcept {
    return std::holds_alternative<T>(value_);
  }

  template <class T, class Self>
  static auto as(Self& self, const char* expected)
      -> std::conditional_t<std::is_const_v<Self>, const T&, T&> {
    auto* value = std::get_if<T>(&self.value_);
    if (value == nullptr) self.mismatch(expected);
    return *value;
  }

  template <class Self>
  static Self& element(Self& self, std::size_t index) {
    auto& list = self.elements();
    if (index >= list.size()) self.mismatch("a longer list");
    return list[index];
  }

  [[noreturn]] void mismatch(const char* expected) const;

  std::variant<std::monostate, std::int64_t, std::string, std::vector<Reply>, Failure> value_;
};

}  // namespace redgrid
