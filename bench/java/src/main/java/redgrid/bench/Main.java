package redgrid.bench;

import java.util.HashMap;
import java.util.Map;
import java.util.Scanner;

/** The Redisson contender. It obeys the driver: see driver/contender.hpp. */
public final class Main {
  interface Workload {
    void run(Run run) throws Exception;
  }

  public static void main(String[] arguments) throws Exception {
    Thread.setDefaultUncaughtExceptionHandler((thread, error) -> Run.fail(error));
    Map<String, Workload> workloads = new HashMap<>();
    BoundedQueueWorkloads.register(workloads);
    CollectionWorkloads.register(workloads);
    CacheWorkloads.register(workloads);
    CoreWorkloads.register(workloads);
    ExecutorWorkloads.register(workloads);
    FairLockWorkloads.register(workloads);
    LocalCacheWorkloads.register(workloads);
    LeaderWorkloads.register(workloads);
    RemoteWorkloads.register(workloads);
    OrderedQueueWorkloads.register(workloads);
    ShareWorkloads.register(workloads);
    ValueWorkloads.register(workloads);
    TransactionWorkloads.register(workloads);

    Scanner driver = new Scanner(System.in);
    while (driver.hasNext()) {
      driver.next("start");
      String name = driver.next();
      if (!workloads.containsKey(name)) {
        throw new IllegalArgumentException("no workload is registered as " + name);
      }
      Run run = new Run(driver);
      workloads.get(name).run(run);
      run.finish();
    }
  }
}
