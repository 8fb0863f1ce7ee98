package redgrid.bench;

import static java.util.concurrent.TimeUnit.HOURS;
import static redgrid.bench.Run.check;

import java.util.Map;
import org.redisson.api.RMapCache;
import redgrid.bench.Run.Entry;

/** The map cache. */
final class CacheWorkloads {
  static void register(Map<String, Main.Workload> workloads) {
    workloads.put("mapcache.put.async", CacheWorkloads::put);
    workloads.put("mapcache.get.async", CacheWorkloads::get);
  }

  private static void put(Run run) throws Exception {
    RMapCache<String, String> cache = run.client().getMapCache("cache");
    run.inFlight(caller -> {
      Entry entry = caller.entry();
      return cache.fastPutAsync(entry.key(), entry.value(), 1, HOURS);
    });
    check(cache.remainTimeToLive(cache.readAllKeySet().iterator().next()) > 0);
  }

  private static void get(Run run) throws Exception {
    RMapCache<String, String> cache = run.client().getMapCache("cache");
    for (Entry entry : Run.ENTRIES) cache.fastPut(entry.key(), entry.value(), 1, HOURS);
    run.inFlight(caller -> {
      Entry entry = caller.entry();
      return cache.getAsync(entry.key()).thenAccept(found -> check(entry.value().equals(found)));
    });
  }
}
