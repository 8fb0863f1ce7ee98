package redgrid.bench;

import static redgrid.bench.Run.check;

import java.util.Map;
import org.redisson.api.RMap;
import org.redisson.api.RScoredSortedSet;
import org.redisson.client.protocol.ScoredEntry;

/** The sorted set, and iteration over a map. */
final class CollectionWorkloads {
  private static final int PAGE_SIZE = 1_000;

  static void register(Map<String, Main.Workload> workloads) {
    workloads.put("scored.async", CollectionWorkloads::scoredAsync);
    workloads.put("iterate", CollectionWorkloads::iterate);
  }

  private static void scoredAsync(Run run) throws Exception {
    RScoredSortedSet<String> scores = run.client().getScoredSortedSet("scores");
    run.inFlight(caller ->
        scores.addScoreAsync(caller.entry().key(), 1).thenAccept(score -> check(score >= 1)));
    double sum = scores.entryRange(0, -1).stream().mapToDouble(ScoredEntry::getScore).sum();
    check(sum == run.total());
  }

  private static void iterate(Run run) throws Exception {
    RMap<String, String> map = CoreWorkloads.filledMap(run);
    int count = Run.ENTRIES.size();
    run.threads(caller -> {
      while (caller.next(count)) {
        long bytes = 0;
        for (Map.Entry<String, String> entry : map.entrySet(PAGE_SIZE)) {
          bytes += entry.getValue().length();
        }
        check(bytes == (long) count * Run.ENTRIES.get(0).value().length());
      }
    });
  }
}
