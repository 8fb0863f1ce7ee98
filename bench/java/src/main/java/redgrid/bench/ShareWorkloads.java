package redgrid.bench;

import static redgrid.bench.Run.check;

import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.redisson.api.RLock;
import org.redisson.api.RPermitExpirableSemaphore;
import org.redisson.api.RReadWriteLock;
import org.redisson.api.RSemaphore;

/** The read-write lock and the semaphores. */
final class ShareWorkloads {
  private static final int PERMITS = 8;

  static void register(Map<String, Main.Workload> workloads) {
    workloads.put("rwlock", ShareWorkloads::rwlock);
    workloads.put("semaphore", ShareWorkloads::semaphore);
    workloads.put("permits", ShareWorkloads::permits);
  }

  private static void rwlock(Run run) throws Exception {
    RReadWriteLock lock = run.client().getReadWriteLock("rwlock");
    RLock reading = lock.readLock();
    RLock writing = lock.writeLock();
    run.threads(caller -> {
      for (long pass = caller.index; caller.next(); pass++) {
        RLock side = pass % 10 == 0 ? writing : reading;
        side.lock();
        side.unlock(); // throws unless this thread held it
      }
    });
    check(!reading.isLocked() && !writing.isLocked());
  }

  private static void semaphore(Run run) throws Exception {
    RSemaphore slots = run.client().getSemaphore("semaphore");
    check(slots.trySetPermits(PERMITS));
    run.threads(caller -> {
      while (caller.next()) {
        slots.acquire();
        slots.release();
      }
    });
    check(slots.availablePermits() == PERMITS);
  }

  private static void permits(Run run) throws Exception {
    RPermitExpirableSemaphore seats = run.client().getPermitExpirableSemaphore("permits");
    check(seats.trySetPermits(PERMITS));
    run.threads(caller -> {
      while (caller.next()) seats.release(seats.acquire(30, TimeUnit.SECONDS));
    });
    check(seats.availablePermits() == PERMITS);
  }
}
