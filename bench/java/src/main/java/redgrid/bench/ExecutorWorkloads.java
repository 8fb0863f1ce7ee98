package redgrid.bench;

import static redgrid.bench.Run.check;

import java.io.Serializable;
import java.util.Map;
import java.util.concurrent.Callable;
import org.redisson.api.RExecutorService;
import org.redisson.api.WorkerOptions;
import org.redisson.codec.Kryo5Codec;

/** The executor. */
final class ExecutorWorkloads {
  public static final class Empty implements Callable<Boolean>, Serializable {
    @Override
    public Boolean call() {
      return true;
    }
  }

  static void register(Map<String, Main.Workload> workloads) {
    workloads.put("executor.async", ExecutorWorkloads::execute);
  }

  private static void execute(Run run) throws Exception {
    // StringCodec cannot carry a task.
    RExecutorService executor = run.client().getExecutorService("executor", new Kryo5Codec());
    executor.registerWorkers(WorkerOptions.defaults().workers(8));
    run.inFlight(caller -> executor.submitAsync(new Empty()).thenAccept(done -> check(done)));
  }
}
