#pragma once

#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <redgrid/client.hpp>
#include <redgrid/detail/handle.hpp>
#include <redgrid/scan.hpp>
#include <redgrid/values/sibling.hpp>

namespace redgrid {
namespace detail::keys {

Binding bind(const Client& client);

PendingCall scan(const Scope& scope, std::string_view pattern, Cursor cursor, std::size_t size);
/// Decodes the answer of the `scan` from `cursor`.
Page<std::string> scanned(const Scope& scope, Cursor cursor, Reply& answer);

PendingCall type(const Scope& scope, std::string_view name);

Pending<std::size_t> count(const Scope& scope, std::string_view pattern);
Pending<std::size_t> delete_by_pattern(const Scope& scope, std::string_view pattern);
Pending<std::size_t> count_exists(const Scope& scope, std::vector<std::string> keys);
Pending<std::size_t> del(const Scope& scope, std::vector<std::string> keys);

}  // namespace detail::keys

/// The names that match a pattern, as an input range. Each `begin()` starts a scan.
template <class Keys>
struct MatchingKeys {
  Keys keys;
  std::string pattern;

  [[nodiscard]] ScanIterator<std::string> begin() const {
    return ScanIterator<std::string>([*this](Cursor cursor) { return keys.scan(pattern, cursor); });
  }
  [[nodiscard]] std::default_sentinel_t end() const noexcept { return {}; }
};

/// The keys that begin with the client's key prefix, on every master. Names and patterns leave the
/// prefix out. A pattern is a Redis glob, with `*`, `?`, `[a-c]` and `\`.
template <class View>
class BasicKeys : public detail::Viewable<BasicKeys<View>, detail::Handle<View>> {
  using Base = detail::Viewable<BasicKeys, detail::Handle<View>>;
  template <class T>
  using Return = typename View::template Return<T>;
  using NameList = std::initializer_list<std::string_view>;

 public:
  using Base::Base;
  explicit BasicKeys(const Client& client) : Base(detail::keys::bind(client), {}) {}

  /// One page of the names that match. A whole scan has every key that was there throughout; some
  /// may come twice if many are deleted meanwhile.
  [[nodiscard]] Return<Page<std::string>> scan(std::string_view pattern = "*", Cursor cursor = {},
                                               std::size_t size = default_page_size) const {
    return this->deliver(detail::keys::scan(this->scope(), pattern, cursor, size),
                         [scope = this->scope(), cursor](Reply& answer) {
                           return detail::keys::scanned(scope, cursor, answer);
                         });
  }

  /// A whole `scan` as an input range.
  [[nodiscard]] auto get_keys(std::string_view pattern = "*") const
    requires view::Synchronous<View>
  {
    return MatchingKeys<BasicKeys<view::Async>>{this->async(), std::string(pattern)};
  }

  /// How many names a whole `scan` gives.
  [[nodiscard]] Return<std::size_t> count(std::string_view pattern = "*") const
    requires view::Immediate<View>
  {
    return this->deliver(detail::keys::count(this->scope(), pattern), detail::decode::itself);
  }

  /// Deletes the keys that match, a page at a time, and returns how many.
  Return<std::size_t> delete_by_pattern(std::string_view pattern) const
    requires view::Immediate<View>
  {
    return this->deliver(detail::keys::delete_by_pattern(this->scope(), pattern),
                         detail::decode::itself);
  }

  /// How many of a range of names are stored.
  template <class Names = NameList>
  [[nodiscard]] Return<std::size_t> count_exists(Names&& names) const
    requires view::Immediate<View>
  {
    return this->deliver(detail::keys::count_exists(this->scope(), keys_of(names)),
                         detail::decode::itself);
  }

  /// Deletes the keys of a range of names, and returns how many were there.
  template <class Names = NameList>
  Return<std::size_t> del(Names&& names) const
    requires view::Immediate<View>
  {
    return this->deliver(detail::keys::del(this->scope(), keys_of(names)), detail::decode::itself);
  }

  /// Redis's word for what the key holds, such as "hash"; empty if it is absent.
  [[nodiscard]] Return<std::optional<std::string>> get_type(std::string_view name) const {
    return this->deliver(detail::keys::type(this->scope(), name), [](Reply& type) {
      return type.text() == "none" ? std::nullopt : std::optional(std::move(type.text()));
    });
  }

 private:
  [[nodiscard]] std::vector<std::string> keys_of(auto& names) const {
    std::vector<std::string> keys;
    for (auto&& name : names) keys.push_back(detail::sibling_key(this->scope(), name));
    return keys;
  }
};

/// The client's keys in the blocking view.
using RKeys = BasicKeys<view::Blocking>;

}  // namespace redgrid
