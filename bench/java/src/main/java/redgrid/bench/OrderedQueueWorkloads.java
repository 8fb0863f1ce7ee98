package redgrid.bench;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static redgrid.bench.Run.check;

import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.redisson.api.RBlockingQueue;
import org.redisson.api.RDelayedQueue;
import org.redisson.api.RPriorityQueue;

/** The delayed queue and the priority queue: the twin of ordered_queues.cpp. */
final class OrderedQueueWorkloads {
  private static final String VALUE = Run.ENTRIES.get(0).value();
  private static final int DEPTH = 1_000;
  private static final int RANK_DIGITS = 16;
  private static final long FIRST_RANK = 1_000_000_000_000_000L;
  private static final long SPREAD = 1_000_000;

  static void register(Map<String, Main.Workload> workloads) {
    workloads.put("delayed.async", OrderedQueueWorkloads::delayed);
    workloads.put("priority", OrderedQueueWorkloads::priority);
  }

  @SuppressWarnings("deprecation")
  private static void delayed(Run run) throws Exception {
    RBlockingQueue<String> jobs = run.client().getBlockingQueue("jobs");
    RDelayedQueue<String> later = run.client().getDelayedQueue(jobs);
    AtomicLong taken = new AtomicLong();
    AtomicBoolean over = new AtomicBoolean();
    Thread consumer = Run.spawn(() -> {
      while (!over.get()) {
        List<String> elements = jobs.poll(Run.BATCH_SIZE);
        if (elements.isEmpty()) {
          String awaited = jobs.poll(1, SECONDS);
          if (awaited != null) elements = List.of(awaited);
        }
        for (String element : elements) check(VALUE.equals(element));
        taken.addAndGet(elements.size());
      }
    });
    run.measureBy(taken);
    run.inFlight(caller -> later.offerAsync(VALUE, 1, MILLISECONDS));
    run.checkReachesTotal(taken);
    over.set(true);
    consumer.join();
    later.destroy();
  }

  private static String ranked(long rank) {
    return rank + VALUE.substring(RANK_DIGITS);
  }

  private static void priority(Run run) throws Exception {
    RPriorityQueue<String> queue = run.client().getPriorityQueue("ranked");
    for (int i = 0; i < DEPTH; i++) queue.add(ranked(FIRST_RANK + i * SPREAD / DEPTH));
    run.threads(caller -> {
      SplittableRandom random = new SplittableRandom(caller.index);
      for (long rank = FIRST_RANK; caller.next(); ) {
        queue.add(ranked(rank + random.nextLong(SPREAD)));
        rank = Long.parseLong(queue.poll().substring(0, RANK_DIGITS));
      }
    });
    List<String> left = queue.readAll();
    check(left.size() == DEPTH && left.equals(left.stream().sorted().toList()));
  }
}
