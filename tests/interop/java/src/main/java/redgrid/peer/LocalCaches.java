package redgrid.peer;

import org.redisson.api.RLocalCachedMap;
import org.redisson.api.RTransaction;
import org.redisson.api.RedissonClient;
import org.redisson.api.TransactionOptions;
import org.redisson.api.options.LocalCachedMapOptions;

/** Java's part in sharing a local cached map. */
public final class LocalCaches {
  private LocalCaches() {}

  /** The map, with the named sync strategy. It keeps the update log. */
  public static RLocalCachedMap<String, Integer> open(
      RedissonClient client, String name, String strategy) {
    return client.getLocalCachedMap(
        LocalCachedMapOptions.<String, Integer>name(name)
            .syncStrategy(LocalCachedMapOptions.SyncStrategy.valueOf(strategy))
            .reconnectionStrategy(LocalCachedMapOptions.ReconnectionStrategy.LOAD));
  }

  /** Puts in a transaction, which waits for every cache to acknowledge a disable. */
  public static void commitPut(
      RedissonClient client, RLocalCachedMap<String, Integer> map, String key, int value) {
    RTransaction transaction = client.createTransaction(TransactionOptions.defaults());
    transaction.getLocalCachedMap(map).put(key, value);
    transaction.commit();
  }
}
