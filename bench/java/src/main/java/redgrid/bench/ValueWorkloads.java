package redgrid.bench;

import static redgrid.bench.Run.check;

import java.util.IdentityHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.redisson.api.RAtomicLong;
import org.redisson.api.RBloomFilter;
import org.redisson.api.RBucket;
import redgrid.bench.Run.Entry;

/** Buckets, a counter and a Bloom filter. */
final class ValueWorkloads {
  static void register(Map<String, Main.Workload> workloads) {
    workloads.put("bucket.async", ValueWorkloads::bucket);
    workloads.put("counter.async", ValueWorkloads::counter);
    workloads.put("bloom.async", ValueWorkloads::bloom);
  }

  private static void bucket(Run run) throws Exception {
    Map<Entry, RBucket<String>> buckets = new IdentityHashMap<>();
    for (Entry entry : Run.ENTRIES) {
      buckets.put(entry, run.client().getBucket(entry.key()));
      buckets.get(entry).set(entry.value());
    }
    run.inFlight(caller -> {
      Entry entry = caller.entry();
      RBucket<String> bucket = buckets.get(entry);
      return (caller.index + caller.completed.get()) % 10 == 0
          ? bucket.setAsync(entry.value())
          : bucket.getAsync().thenAccept(found -> check(entry.value().equals(found)));
    });
  }

  private static void counter(Run run) throws Exception {
    RAtomicLong counter = run.client().getAtomicLong("counter");
    run.inFlight(caller -> counter.incrementAndGetAsync());
    check(counter.get() == run.total());
  }

  private static void bloom(Run run) throws Exception {
    RBloomFilter<String> filter = run.client().getBloomFilter("bloom");
    check(filter.tryInit(1_000_000, 0.01));
    Map<Caller, String> added = new ConcurrentHashMap<>();
    run.inFlight(caller -> {
      if (caller.completed.get() % 2 == 1) {
        return filter.containsAsync(added.get(caller)).thenAccept(Run::check);
      }
      String value = caller.entry().key();
      added.put(caller, value);
      return filter.addAsync(value);
    });
  }
}
