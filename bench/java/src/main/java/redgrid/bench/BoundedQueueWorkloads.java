package redgrid.bench;

import static redgrid.bench.Run.check;

import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.redisson.api.RBoundedBlockingQueue;

/** The bounded queue. */
@SuppressWarnings("deprecation") // its successor is not in the free edition
final class BoundedQueueWorkloads {
  private static final int CAPACITY = 100;

  static void register(Map<String, Main.Workload> workloads) {
    workloads.put("bounded", BoundedQueueWorkloads::bounded);
  }

  // Each of the row's callers produces, and has a thread that consumes.
  private static void bounded(Run run) throws Exception {
    RBoundedBlockingQueue<String> queue = run.client().getBoundedBlockingQueue("bounded");
    check(queue.trySetCapacity(CAPACITY));
    String element = Run.ENTRIES.get(0).value();
    AtomicLong taken = new AtomicLong();
    run.measureBy(taken);
    run.threads(caller -> {
      Thread consumer = Run.spawn(() -> {
        for (String value; !(value = queue.take()).equals("end"); taken.incrementAndGet()) {
          check(value.equals(element));
        }
      });
      while (caller.next()) queue.put(element);
      queue.put("end");
      consumer.join();
    });
    run.checkReachesTotal(taken);
    check(queue.remainingCapacity() == CAPACITY);
  }
}
