#pragma once

#include <string>

#include <redgrid/transactions/options.hpp>

#include "coordination/flow.hpp"

namespace redgrid::detail::transaction {

/// Waits until enough replicas have the commit that was `sent`, and left `receipt` beside `object`.
/// Throws `Errc::not_replicated` if they do not say so.
Task<> replicate(Flow& flow, const Scope& object, const std::string& receipt, Instant sent,
                 const TransactionOptions& options);

}  // namespace redgrid::detail::transaction
