#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include <redgrid/config.hpp>

namespace redgrid::test {

/// A host name that stands for 127.0.0.1 while this object lives. This program has a
/// `getaddrinfo` of its own, which knows only these names and asks no name server.
class HostName {
 public:
  explicit HostName(std::string name);
  HostName(const HostName&) = delete;
  HostName& operator=(const HostName&) = delete;
  ~HostName();

  /// Makes it stand for the server on `port`, whichever port is asked for.
  void point_at(std::uint16_t port) const;
  /// Makes lookups fail until the next `point_at`.
  void fail() const;

  /// The name, with a port that `point_at` overrides.
  [[nodiscard]] Address address() const { return {name_, 6379}; }
  [[nodiscard]] std::size_t lookups() const;

 private:
  std::string name_;
};

}  // namespace redgrid::test
