package redgrid.peer;

import org.redisson.api.RFencedLock;
import org.redisson.api.RQueue;

/** Java's part in contending for a fenced lock. */
public final class Fencing {
  private Fencing() {}

  /** Logs each grant's token twice, so that holders that overlap show in the log. */
  public static void logTokens(RFencedLock lock, RQueue<Long> log, int rounds) {
    for (int i = 0; i < rounds; i++) {
      Long token = lock.lockAndGetToken();
      try {
        log.add(token);
        log.add(token);
      } finally {
        lock.unlock();
      }
    }
  }
}
