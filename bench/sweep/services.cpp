// Transactions and services. Plain commands do both ends of an exchange on one connection.

#include <redgrid/collections/map.hpp>
#include <redgrid/services/executor_service.hpp>
#include <redgrid/services/leader_elector.hpp>
#include <redgrid/services/remote_service.hpp>
#include <redgrid/transactions/transaction.hpp>
#include <redgrid/transactions/transactional_map.hpp>

#include "sweep/subject.hpp"

namespace bench::sweep {

struct Echo {
  std::string echo(std::string text) { return text; }
};

}  // namespace bench::sweep

REDGRID_REMOTE_INTERFACE(bench::sweep::Echo, "Echo", echo);

namespace bench::sweep {
namespace {

using enum View;
using std::string;

constexpr auto exchange = "RPUSH $p $v | LPOP $p | RPUSH $q $v | LPOP $q";

Subject transaction(const Stage& stage) {
  const Objects<redgrid::RMap<string, string>> maps(stage);
  const auto commit = [client = stage.client](const auto& map, Item& item) {
    redgrid::Transaction transaction(client);
    map.in(transaction).fast_put(item.key, item.value);
    transaction.commit();
  };
  return {.operations = {
              {"put+commit",
               {maps.call<blocking>(commit), maps.call<blocking>(METHOD(get(item.key)), same<>)},
               "WATCH $q | MULTI ; HSET $p $k $v ; EXEC | HGET $p $k =",
               Pick::absent}}};
}

Subject leader(const Stage& stage) {
  redgrid::LeaderElector elector(stage.client);
  const Objects<redgrid::LeaderElector> electors(one_for_each_call(stage.shape),
                                                 [&](const string&) { return elector; });
  const auto lead =
      METHOD(run_if_leader(object_name(item.object), [](const redgrid::Leadership&) { return 1; }));
  return {.operations = {{"run_if_leader",
                          {electors.call<async>(lead, yes)},
                          "SET $p $v NX PX 30000 | EVALSHA $unlock 1 $p $v",
                          Pick::own_object}}};
}

Subject rpc(const Stage& stage) {
  const redgrid::RRemoteService service(stage.client);
  const auto serving = std::make_shared<redgrid::Subscription>(
      service.register_service<Echo>(std::make_shared<Echo>(), 8));
  const Objects<redgrid::RemoteProxy<Echo>> proxies(
      1, [&](const string&) { return service.get<Echo>(); });
  const auto echo = [serving](const auto& proxy, Item& item) { return proxy.echo(item.value); };
  return {.operations = {{"call", {proxies.call<async>(echo, same<>)}, exchange}}};
}

Subject executor(const Stage& stage) {
  const redgrid::NamedTask<string(string)> echo("echo");
  redgrid::TaskRegistry tasks;
  tasks.add(echo, [](string text) { return text; });
  const Objects<redgrid::RExecutorService> executors(stage);
  const auto workers =
      std::make_shared<redgrid::Workers>(redgrid::RExecutorService(stage.client, object_name(0))
                                             .register_workers(tasks, {.concurrency = 8}));
  const auto invoke = [echo, workers](const auto& service, Item& item) {
    return service.invoke(echo(item.value));
  };
  return {.operations = {{"invoke", {executors.call<async>(invoke, same<>)}, exchange}}};
}

}  // namespace

std::vector<Kind> service_kinds() {
  return {{"transaction", Holds::value, transaction},
          {"leader", Holds::nothing, leader},
          {"rpc", Holds::requests, rpc},
          {"executor", Holds::requests, executor}};
}

}  // namespace bench::sweep
