#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

namespace redgrid::detail {

template <class Signature>
class Function;

/// C++23's `std::move_only_function`, with room for a decoder without allocating.
template <class R, class... Args>
class Function<R(Args...)> {
 public:
  Function() = default;

  template <class F>
    requires(!std::is_same_v<F, Function> && std::is_invocable_r_v<R, F&, Args...>)
  Function(F callable) {
    constexpr bool small = sizeof(F) <= capacity;
    constexpr bool aligned = std::alignment_of_v<F> <= alignof(void*);
    if constexpr (small && aligned && std::is_nothrow_move_constructible_v<F>) {
      emplace(std::move(callable));
    } else {
      emplace([boxed = std::make_unique<F>(std::move(callable))](Args... args) -> R {
        return static_cast<R>((*boxed)(std::forward<Args>(args)...));
      });
    }
  }

  Function(Function&& other) noexcept { take(other); }
  Function& operator=(Function&& other) noexcept {
    if (this != &other) {
      reset();
      take(other);
    }
    return *this;
  }
  ~Function() { reset(); }

  explicit operator bool() const noexcept { return invoke_ != nullptr; }
  R operator()(Args... args) { return invoke_(storage_.data(), std::forward<Args>(args)...); }

 private:
  static constexpr std::size_t capacity = 48;

  template <class F>
  void emplace(F callable) {
    ::new (storage_.data()) F(std::move(callable));
    invoke_ = [](void* self, Args&&... args) -> R {
      return static_cast<R>((*std::launder(static_cast<F*>(self)))(std::forward<Args>(args)...));
    };
    vacate_ = [](void* self, void* destination) noexcept {
      F* source = std::launder(static_cast<F*>(self));
      if (destination != nullptr) ::new (destination) F(std::move(*source));
      source->~F();
    };
  }

  void take(Function& other) noexcept {
    if (!other) return;
    invoke_ = std::exchange(other.invoke_, nullptr);
    vacate_ = other.vacate_;
    vacate_(other.storage_.data(), storage_.data());
  }

  void reset() noexcept {
    if (std::exchange(invoke_, nullptr) != nullptr) vacate_(storage_.data(), nullptr);
  }

  alignas(void*) std::array<std::byte, capacity> storage_;
  R (*invoke_)(void*, Args&&...) = nullptr;
  void (*vacate_)(void*, void*) noexcept = nullptr;
};

}  // namespace redgrid::detail
