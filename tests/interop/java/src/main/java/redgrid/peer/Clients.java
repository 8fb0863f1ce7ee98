package redgrid.peer;

import java.util.List;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.Codec;
import org.redisson.config.Config;
import org.redisson.config.PrefixNameMapper;
import org.redisson.config.ReadMode;

/** Makes Redisson clients with few threads and connections. */
public final class Clients {
  private Clients() {}

  /** A null codec leaves Redisson's default. */
  public static RedissonClient connect(
      List<String> urls,
      boolean cluster,
      String username,
      String password,
      int database,
      Codec codec,
      String keyPrefix,
      long watchdogMillis) {
    Config config = new Config().setThreads(2).setNettyThreads(2).setCodec(codec);
    config.setLockWatchdogTimeout(watchdogMillis);
    config.setUsername(username.isEmpty() ? null : username);
    config.setPassword(password.isEmpty() ? null : password);
    if (!keyPrefix.isEmpty()) {
      var mapper = new PrefixNameMapper();
      mapper.setPrefix(keyPrefix);
      config.setNameMapper(mapper);
    }
    if (cluster) {
      config
          .useClusterServers()
          .addNodeAddress(urls.toArray(String[]::new))
          // The default, a replica, may not have what a test has just written.
          .setReadMode(ReadMode.MASTER)
          .setMasterConnectionMinimumIdleSize(1)
          .setSlaveConnectionMinimumIdleSize(1);
    } else {
      config
          .useSingleServer()
          .setAddress(urls.get(0))
          .setDatabase(database)
          .setConnectionMinimumIdleSize(1);
    }
    return Redisson.create(config);
  }
}
