#pragma once

#include <cstddef>
#include <new>

namespace redgrid::detail {

/// Makes `new` and `delete` of a derived class reuse the thread's recent blocks. Calls come and go
/// in hundreds, far more than malloc's own thread cache holds.
struct Recycled {
  static void* operator new(std::size_t size);  // NOLINT(misc-new-delete-overloads)
  static void operator delete(void* block, std::size_t size) noexcept;

  static void* operator new(std::size_t size, std::align_val_t alignment) {
    return ::operator new(size, alignment);
  }
  static void operator delete(void* block, std::align_val_t alignment) noexcept {
    ::operator delete(block, alignment);
  }
};

}  // namespace redgrid::detail
