#pragma once

#include <sys/eventfd.h>

#include "os/descriptor.hpp"

namespace redgrid::testing::detail {

/// Lets any thread end another's `poll`.
class Wakeup {
 public:
  void notify() const { checked(::eventfd_write(fd(), 1), "eventfd_write"); }

  void clear() const {
    eventfd_t count = 0;
    ::eventfd_read(fd(), &count);
  }

  [[nodiscard]] int fd() const { return event_.fd(); }

 private:
  Descriptor event_{checked(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "eventfd")};
};

}  // namespace redgrid::testing::detail
