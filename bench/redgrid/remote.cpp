// Remote calls to a second client.

#include <memory>
#include <string>

#include <redgrid/services/remote_service.hpp>

#include "redgrid/objects.hpp"

namespace bench {

struct Echo {
  std::string echo(std::string text) { return text; }
};

}  // namespace bench

REDGRID_REMOTE_INTERFACE(bench::Echo, "Echo", echo);

namespace bench {
namespace {

void rpc(Run& run) {
  const auto serving =
      redgrid::RRemoteService(connect(run)).register_service<Echo>(std::make_shared<Echo>(), 8);
  const auto proxy = redgrid::RRemoteService(connect(run)).get<Echo>();
  run.threads([&](Caller& caller) {
    while (caller.next()) {
      const std::string& value = caller.entry().second;
      check(proxy.echo(value) == value);
    }
  });
}

const Workloads workloads{{"rpc", rpc}};

}  // namespace
}  // namespace bench
