#pragma once

#include <cstdint>
#include <string_view>

#include <redgrid/object.hpp>

namespace redgrid {
namespace detail::id_generator {

extern const Kind kind;

PendingCall try_init(const Scope& scope, std::int64_t first, std::int64_t allocation_size);
Pending<std::int64_t> next_id(const Scope& scope);

/// Drops the ids that the client has reserved and not used.
void forget_reserve(const Scope& scope);

}  // namespace detail::id_generator

/// Unique ids, shared with Java's `RIdGenerator`. Each client reserves a block at a time, so ids
/// have gaps, and no order across clients.
template <class View>
class BasicIdGenerator : public detail::Viewable<BasicIdGenerator<View>, Object<View>> {
  using Base = detail::Viewable<BasicIdGenerator, Object<View>>;
  template <class T>
  using Return = typename View::template Return<T>;

 public:
  using Base::Base;
  BasicIdGenerator(const Client& client, std::string_view name)
      : Base({client, detail::id_generator::kind, name}, {}) {}

  /// Sets the first id and the size of a block, which are otherwise 1 and 5,000; false if the
  /// generator has been set up or used.
  Return<bool> try_init(std::int64_t first, std::int64_t allocation_size) const {
    return this->deliver(detail::id_generator::try_init(this->scope(), first, allocation_size),
                         [scope = this->scope()](const Reply& reply) {
                           const bool fresh = detail::decode::flag(reply);
                           if (fresh) detail::id_generator::forget_reserve(scope);
                           return fresh;
                         });
  }

  /// An id that no other call gets. Only the first of a block needs the server.
  [[nodiscard]] Return<std::int64_t> next_id() const
    requires view::Immediate<View>
  {
    return this->deliver(detail::id_generator::next_id(this->scope()), detail::decode::itself);
  }

  /// Deletes the generator, so that ids begin again; false if there was none. Other clients use up
  /// the blocks that they have.
  Return<bool> del() const {
    detail::id_generator::forget_reserve(this->scope());
    return Base::del();
  }
};

/// The id generator in the blocking view.
using RIdGenerator = BasicIdGenerator<view::Blocking>;

}  // namespace redgrid
