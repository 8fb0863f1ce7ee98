package redgrid.bench;

import static redgrid.bench.Run.check;

import java.util.Map;
import org.redisson.api.RLocalCachedMap;
import org.redisson.api.options.LocalCachedMapOptions;
import redgrid.bench.Run.Entry;

/** The local cached map. */
final class LocalCacheWorkloads {
  static void register(Map<String, Main.Workload> workloads) {
    workloads.put("localcache", LocalCacheWorkloads::hit);
  }

  private static void hit(Run run) throws Exception {
    RLocalCachedMap<String, String> map = run.client().getLocalCachedMap(
        LocalCachedMapOptions.<String, String>name("map").useObjectAsCacheKey(true));
    Run.ENTRIES.forEach(entry -> map.fastPut(entry.key(), entry.value()));
    check(map.getCachedMap().size() == Run.ENTRIES.size());
    run.threads(caller -> {
      while (caller.next()) {
        Entry entry = caller.entry();
        check(entry.value().equals(map.get(entry.key())));
      }
    });
  }
}
