#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <redgrid/detail/call_builder.hpp>

namespace redgrid::detail::transaction {

/// Encodes a call whose keys and arguments come mingled, in the order in which its script reads.
class StepBuilder {
 public:
  StepBuilder(const Scope& scope, const Command& command) : call_(scope, command) {}

  StepBuilder& key(std::string_view key) {
    call_.key(key);
    return *this;
  }
  StepBuilder& arg(std::string_view bytes) {
    arguments_.append(bytes);
    sizes_.push_back(bytes.size());
    return *this;
  }
  StepBuilder& arg(std::int64_t number) { return arg(std::to_string(number)); }

  [[nodiscard]] PendingCall build() {
    std::string_view rest = arguments_;
    for (const std::size_t size : sizes_) {
      call_.arg(rest.substr(0, size));
      rest.remove_prefix(size);
    }
    return call_.build();
  }

 private:
  CallBuilder call_;
  std::string arguments_;
  std::vector<std::size_t> sizes_;
};

}  // namespace redgrid::detail::transaction
