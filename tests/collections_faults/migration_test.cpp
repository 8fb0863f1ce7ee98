#include <redgrid/collections/multimap.hpp>

#include "support/deployment.hpp"
#include "support/object_test.hpp"

namespace redgrid::test {
namespace {

TEST(MigratingSlot, AMultimapIsRenamedWholeOrNotAtAll) {
  testing::Cluster cluster;
  const Client client(config_for(cluster));
  const RSetMultimap<int, int> from(client, "{t}from");
  const RSetMultimap<int, int> to(client, "{t}to");
  from.put(1, 10);
  to.put(2, 20);

  const int slot = cluster.slot_of("t");
  cluster.begin_migration(slot, cluster.owner((slot + 8192) % 16384));
  const bool renamed = !errc_of([&] { from.with_timeout(300ms).rename("{t}to"); });
  cluster.finish_migration(slot);

  EXPECT_EQ(from.contains_value(10), !renamed);
  EXPECT_EQ(to.contains_value(10), renamed);
  EXPECT_EQ(to.contains_value(20), !renamed);
}

}  // namespace
}  // namespace redgrid::test
