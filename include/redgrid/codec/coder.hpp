#pragma once

#include <concepts>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <redgrid/codec/bytes.hpp>
#include <redgrid/codec/codec.hpp>
#include <redgrid/codec/custom.hpp>
#include <redgrid/codec/errors.hpp>
#include <redgrid/codec/scalar.hpp>

namespace redgrid {
namespace detail {

/// How to code a `T`, with the codec's type erased.
template <class T>
struct Coding {
  /// `out` is empty on entry.
  void (*encode)(const Coding& self, Codec codec, const T& value, std::string& out);
  T (*decode)(const Coding& self, Codec codec, std::string_view bytes);
};

template <class T, class C>
struct UserCoding : Coding<T> {
  explicit UserCoding(C user) : Coding<T>{encode_with, decode_with}, codec(std::move(user)) {}

  static void encode_with(const Coding<T>& self, Codec, const T& value, std::string& out) {
    out = static_cast<const UserCoding&>(self).codec.encode(value);
  }
  static T decode_with(const Coding<T>& self, Codec, std::string_view bytes) {
    return static_cast<const UserCoding&>(self).codec.decode(bytes);
  }

  C codec;
};

template <class T>
inline constexpr Coding<T> traits_coding{
    [](const Coding<T>&, Codec codec, const T& value, std::string& out) {
      out = CodecTraits<T>::encode(value, codec);
    },
    [](const Coding<T>&, Codec codec, std::string_view bytes) -> T {
      return CodecTraits<T>::decode(bytes, codec);
    }};

/// Defined by <redgrid/json.hpp>, for the types that nlohmann can convert.
template <class T>
struct JsonCoding;

template <class T>
concept Defined = requires { sizeof(T); };

}  // namespace detail

/// Turns a `T` into stored bytes and back. Cheap to copy, and safe to share between threads.
template <class T>
class Coder {
 public:
  /// Uses a built-in format.
  Coder(Codec codec) noexcept : codec_(codec) {  // NOLINT(google-explicit-constructor)
    // Only this constructor asks what is known about `T`. The other members mean the same in every
    // source file, whether or not it includes <redgrid/json.hpp>.
    if constexpr (!detail::Scalar<T>) {
      if constexpr (detail::Defined<CodecTraits<T>>) {
        borrow(detail::traits_coding<T>);
      } else if constexpr (detail::Defined<detail::JsonCoding<T>>) {
        borrow(detail::JsonCoding<T>::coding);
      } else {
        static_assert(detail::Scalar<T>,
                      "redgrid cannot store this type: include <redgrid/json.hpp> and define "
                      "to_json and from_json, specialise redgrid::CodecTraits, or pass a codec");
      }
    }
  }

  /// Uses a codec of your own.
  template <CodecFor<T> C>
  Coder(C codec)  // NOLINT(google-explicit-constructor)
      : coding_(std::make_shared<detail::UserCoding<T, C>>(std::move(codec))) {}

  /// The bytes to store: a view of `value` itself where they are the same, else of `scratch`, which
  /// is overwritten. Throws `Errc::encode_failed`.
  [[nodiscard]] std::string_view encode(const T& value, std::string& scratch) const {
    if constexpr (detail::OneOf<T, std::string, Bytes>) {
      if (is_plain()) return {reinterpret_cast<const char*>(value.data()), value.size()};
    }
    scratch.clear();
    try {
      if (coding_) {
        coding_->encode(*coding_, codec_, value, scratch);
      } else if constexpr (detail::Scalar<T>) {
        detail::encode_scalar(codec_, value, scratch);
      }
    } catch (...) {
      detail::rethrow_as_encode_error();
    }
    return scratch;
  }

  /// The value that `bytes` hold. Throws `Errc::decode_failed`, and then leaves `bytes` intact.
  [[nodiscard]] T decode(std::string&& bytes) const {
    if constexpr (std::same_as<T, std::string>) {
      if (is_plain()) return std::move(bytes);
    }
    try {
      if constexpr (detail::Scalar<T>) {
        if (!coding_) return detail::decode_scalar<T>(codec_, bytes);
      }
      return coding_->decode(*coding_, codec_, bytes);
    } catch (...) {
      detail::rethrow_as_decode_error(codec_, bytes);
    }
  }

 private:
  [[nodiscard]] bool is_plain() const noexcept { return codec_ == Codec::plain && !coding_; }

  // Points at a constant without owning it, so copies touch no reference count.
  void borrow(const detail::Coding<T>& constant) noexcept {
    coding_ = {std::shared_ptr<void>(), &constant};
  }

  Codec codec_ = Codec::plain;
  std::shared_ptr<const detail::Coding<T>> coding_;  // Null for a scalar in a built-in format.
};

}  // namespace redgrid
