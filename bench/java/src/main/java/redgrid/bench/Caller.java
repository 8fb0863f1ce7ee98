package redgrid.bench;

import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.redisson.api.RedissonClient;

/** One thread, or one chain of calls in flight: the twin of the C++ harness's Caller. */
final class Caller {
  final int index;
  final RedissonClient client;
  final AtomicLong completed = new AtomicLong();
  final LongStream.Builder latencies = LongStream.builder();

  private final Run run;
  private final SplittableRandom random;
  private long pending;
  private boolean timing;
  private long began;

  Caller(Run run, int index, RedissonClient client) {
    this.run = run;
    this.index = index;
    this.client = client;
    random = new SplittableRandom(index);
  }

  boolean next() {
    return next(1);
  }

  /** Ends the previous pass and begins one that counts as `operations`, unless the row is over. */
  boolean next(long operations) {
    if (timing) latencies.add(System.nanoTime() - began);
    completed.lazySet(completed.get() + pending);
    pending = operations;
    if (run.stopping) return false;
    timing = random.nextDouble() < run.sampledShare * operations;
    if (timing) began = System.nanoTime();
    return true;
  }

  Run.Entry entry() {
    return Run.ENTRIES.get(random.nextInt(Run.ENTRIES.size()));
  }
}
