#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sweep/shape.hpp"

namespace bench::sweep {

struct Endpoint {
  std::uint16_t port;
  bool tls;
};

/// One caller's hiredis connection, and the commands that it sends for each item.
///
/// They are written as words. `;` ends a command, and `|` also waits for the replies so far. `$k`
/// is the item's key, `$v` its value and `$i` its index; `$o` is its object, and `$p` and `$q` are
/// keys that only plain commands use. `$put` and `$unlock` are scripts. No reply may be an error or
/// nil, and one whose command ends in `=` must be the value. `$hear` awaits a message on the
/// channel `$p`.
class Plain {
 public:
  Plain(Endpoint endpoint, std::string_view commands);
  ~Plain();

  void run(std::span<const Item> items);

 private:
  class Connection;
  struct Command {
    std::vector<std::string> words;
    bool gives_value = false;
  };

  void send(const Command& command, const Item& item);

  std::unique_ptr<Connection> connection_;
  std::unique_ptr<Connection> listener_;
  std::vector<std::vector<Command>> trips_;
};

}  // namespace bench::sweep
