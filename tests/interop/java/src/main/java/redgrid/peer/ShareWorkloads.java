package redgrid.peer;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import org.redisson.api.RAtomicLong;
import org.redisson.api.RPermitExpirableSemaphore;
import org.redisson.api.RReadWriteLock;
import org.redisson.api.RSemaphore;

/** The twin of share_worker.cpp: contends, and throws if a witness counts too many inside. */
public final class ShareWorkloads {
  private static final int THREADS = 4;
  private static final int ROUNDS = 100;
  private static final int PERMITS = 3;
  private static final int WRITER = 1000;

  private ShareWorkloads() {}

  public static void rwlock(RReadWriteLock lock, RAtomicLong inside, RAtomicLong visits)
      throws Exception {
    AtomicInteger round = new AtomicInteger();
    Workloads.repeat(
        THREADS,
        ROUNDS,
        () -> {
          boolean writes = round.incrementAndGet() % 4 == 0;
          Lock side = writes ? lock.writeLock() : lock.readLock();
          side.lock();
          visit(inside, visits, writes ? WRITER : 1, writes ? WRITER : WRITER - 1);
          side.unlock();
        });
  }

  public static void semaphore(RSemaphore semaphore, RAtomicLong inside, RAtomicLong visits)
      throws Exception {
    Workloads.repeat(
        THREADS,
        ROUNDS,
        () -> {
          semaphore.acquireAsync().toCompletableFuture().join();
          visit(inside, visits, 1, PERMITS);
          semaphore.release();
        });
  }

  public static void permits(
      RPermitExpirableSemaphore semaphore, RAtomicLong inside, RAtomicLong visits)
      throws Exception {
    Workloads.repeat(
        THREADS,
        ROUNDS,
        () -> {
          String id = semaphore.acquireAsync(1, TimeUnit.HOURS).toCompletableFuture().join();
          visit(inside, visits, 1, PERMITS);
          semaphore.release(id);
        });
  }

  private static void visit(RAtomicLong inside, RAtomicLong visits, long weight, long most) {
    long count = inside.addAndGet(weight);
    visits.incrementAndGet();
    inside.addAndGet(-weight);
    if (count > most) {
      throw new IllegalStateException("too many inside: " + count);
    }
  }
}
