package redgrid.bench;

import java.util.Map;
import java.util.concurrent.locks.Lock;
import org.redisson.api.RedissonClient;

/** The fair lock and the multi-lock. */
final class FairLockWorkloads {
  static void register(Map<String, Main.Workload> workloads) {
    workloads.put("fair", run -> run.threads(caller -> takeTurns(caller, fair(caller.client))));
    workloads.put("multilock",
        run -> run.threads(caller -> takeTurns(caller, three(caller.client))));
  }

  private static Lock fair(RedissonClient client) {
    return client.getFairLock("lock");
  }

  private static Lock three(RedissonClient client) {
    return client.getMultiLock(client.getLock("a"), client.getLock("b"), client.getLock("c"));
  }

  private static void takeTurns(Caller caller, Lock lock) {
    while (caller.next()) {
      lock.lock();
      lock.unlock(); // throws unless this thread held it
    }
  }
}
