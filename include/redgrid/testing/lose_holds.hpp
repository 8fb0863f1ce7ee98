#pragma once

#include <cstddef>
#include <string_view>

namespace redgrid {
class Client;
}

namespace redgrid::testing {

/// Makes `client` lose what it holds of the lock, leased semaphore or election called `name`, and
/// says how many holds that was. On return they are not `held()`, their stop tokens have fired,
/// and the calls that free them in Redis are queued. A multi-lock is lost through its members.
std::size_t lose_holds(const Client& client, std::string_view name);

/// The same for all that it holds, the locks that its transactions renew included.
std::size_t lose_holds(const Client& client);

}  // namespace redgrid::testing
