#include <array>
#include <new>
#include <utility>

#include <redgrid/detail/recycled.hpp>

namespace redgrid::detail {
namespace {

constexpr std::size_t granule = 64;
constexpr std::size_t size_classes = 16;
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
constexpr std::size_t max_kept_bytes = 0;  // reuse would hide faults from the sanitizers
#else
constexpr std::size_t max_kept_bytes = std::size_t{1} << 20U;
#endif

struct Block {
  Block* next;
};

// Trivial, so that it is quick to reach and stays usable while the thread ends.
struct Shelf {
  std::array<Block*, size_classes> free;
  /// The blocks handed out and not yet made up for. Without this limit, the sizes that a thread
  /// only ever frees would slowly fill its shelf.
  std::array<std::size_t, size_classes> owed;
  std::size_t room;
  bool opened;
};
thread_local Shelf shelf;

struct Closer {
  Closer() { shelf.room = max_kept_bytes; }
  Closer(const Closer&) = delete;
  Closer& operator=(const Closer&) = delete;
  ~Closer() {
    shelf.room = 0;
    for (Block*& list : shelf.free) {
      while (list != nullptr) ::operator delete(std::exchange(list, list->next));
    }
  }
};

}  // namespace

void* Recycled::operator new(std::size_t size) {  // NOLINT(misc-new-delete-overloads)
  const std::size_t index = (size - 1) / granule;
  if (index >= size_classes) return ::operator new(size);
  const std::size_t rounded = (index + 1) * granule;
  ++shelf.owed[index];
  if (Block*& list = shelf.free[index]; list != nullptr) {
    shelf.room += rounded;
    return std::exchange(list, list->next);
  }
  // Only a thread that allocates keeps blocks.
  if (!std::exchange(shelf.opened, true)) thread_local const Closer closer;
  return ::operator new(rounded);
}

void Recycled::operator delete(void* block, std::size_t size) noexcept {
  const std::size_t index = (size - 1) / granule;
  const std::size_t rounded = (index + 1) * granule;
  if (index >= size_classes || shelf.owed[index] == 0 || shelf.room < rounded) {
    return ::operator delete(block);
  }
  --shelf.owed[index];
  shelf.room -= rounded;
  shelf.free[index] = ::new (block) Block{shelf.free[index]};
}

}  // namespace redgrid::detail
