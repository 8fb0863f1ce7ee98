#pragma once

#include <optional>
#include <string>

#include <redgrid/detail/call_builder.hpp>
#include <redgrid/detail/function.hpp>

/// The byte-level core of `RMap`.
namespace redgrid::detail::map {

extern const Kind kind;

// Each takes encoded keys and values, in the order of the method that it is named after.
extern const Command get, get_all, contains, contains_value, value_size, size, clear;
extern const Command read_all_keys, read_all_values, read_all_entries, scan;
extern const Command put, fast_put, put_if_absent, fast_put_if_absent, replace, fast_replace;
extern const Command replace_if_equal, remove, remove_if_equal, fast_remove;
extern const Command add_integer, add_floating;

/// Throws unless `one`, the encoded number 1, is decimal text.
void require_decimal(const Scope& scope, std::string_view one);

/// Answers as a `scan` from the start does, with all the entries if the map is of modest size.
Pending<Reply> first_page(const Scope& scope);

/// Maps an entry's bytes, or their absence, to what should be there.
using Remapping = Function<std::optional<std::string>(const std::optional<std::string>&)>;

/// Applies `remap` atomically. The value is what the entry then holds, or nil.
Pending<Reply> compute(const Scope& scope, std::string key, Remapping remap);

}  // namespace redgrid::detail::map
