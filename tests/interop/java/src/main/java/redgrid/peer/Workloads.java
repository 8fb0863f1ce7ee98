package redgrid.peer;

import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.Lock;
import org.redisson.api.RMap;

/**
 * Ways for several threads to add one to a map's entry, many times each. The counter keeps its
 * type (Integer, Long or decimal String); an absent one becomes a Long.
 */
public final class Workloads {
  private Workloads() {}

  /** Reads and then writes, with nothing but the lock to keep the count right. */
  public static void incrementUnderLock(
      Lock lock, RMap<Object, Object> map, Object key, int threads, int rounds) throws Exception {
    repeat(
        threads,
        rounds,
        () -> {
          lock.lock();
          try {
            map.fastPut(key, plusOne(map.get(key)));
          } finally {
            lock.unlock();
          }
        });
  }

  public static void incrementByCompute(
      RMap<Object, Object> map, Object key, int threads, int rounds) throws Exception {
    repeat(threads, rounds, () -> map.compute(key, (same, count) -> plusOne(count)));
  }

  public static void incrementByMerge(RMap<Object, Object> map, Object key, int threads, int rounds)
      throws Exception {
    repeat(threads, rounds, () -> map.merge(key, 1L, (count, one) -> plusOne(count)));
  }

  private static Object plusOne(Object count) {
    if (count instanceof String text) {
      return Long.toString(Long.parseLong(text) + 1);
    }
    if (count instanceof Integer number) {
      return number + 1;
    }
    return count == null ? 1L : (Long) count + 1;
  }

  static void repeat(int threads, int rounds, Runnable step) throws Exception {
    Callable<Void> worker =
        () -> {
          for (int i = 0; i < rounds; i++) {
            step.run();
          }
          return null;
        };
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      for (Future<Void> outcome : pool.invokeAll(Collections.nCopies(threads, worker))) {
        outcome.get();
      }
    } finally {
      pool.shutdownNow();
    }
  }
}
