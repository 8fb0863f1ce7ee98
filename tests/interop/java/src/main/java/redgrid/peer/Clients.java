package redgrid.peer;

import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.Codec;
import org.redisson.config.Config;
import org.redisson.config.PrefixNameMapper;

/** Makes Redisson clients with few threads and connections. */
public final class Clients {
  private Clients() {}

  /** A null codec leaves Redisson's default. */
  public static RedissonClient connect(
      String url, boolean cluster, Codec codec, String keyPrefix, long watchdogMillis) {
    Config config = new Config().setThreads(2).setNettyThreads(2).setCodec(codec);
    config.setLockWatchdogTimeout(watchdogMillis);
    if (!keyPrefix.isEmpty()) {
      var mapper = new PrefixNameMapper();
      mapper.setPrefix(keyPrefix);
      config.setNameMapper(mapper);
    }
    if (cluster) {
      config
          .useClusterServers()
          .addNodeAddress(url)
          .setMasterConnectionMinimumIdleSize(1)
          .setSlaveConnectionMinimumIdleSize(1);
    } else {
      config.useSingleServer().setAddress(url).setConnectionMinimumIdleSize(1);
    }
    return Redisson.create(config);
  }
}
