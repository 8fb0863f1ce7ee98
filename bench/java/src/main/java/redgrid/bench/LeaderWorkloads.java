package redgrid.bench;

import static redgrid.bench.Run.check;

import java.util.Map;
import org.redisson.api.RFencedLock;

/** The fenced lock, and what stands in for leader election. */
final class LeaderWorkloads {
  static void register(Map<String, Main.Workload> workloads) {
    workloads.put("fenced", run -> run.threads(LeaderWorkloads::fenced));
    // Redisson has no election: a Java service takes a plain lock.
    workloads.put("leader", workloads.get("lock.own"));
  }

  private static void fenced(Caller caller) {
    RFencedLock lock = caller.client.getFencedLock("lock:" + caller.index);
    for (long last = lock.getToken(); caller.next(); ) {
      check(lock.lockAndGetToken() == ++last);
      lock.unlock();
    }
  }
}
