package redgrid.bench;

import static redgrid.bench.Run.check;

import java.util.Map;
import java.util.Objects;
import org.redisson.api.RMap;
import org.redisson.api.RTransaction;
import org.redisson.api.TransactionOptions;

/** Transactions, each on its thread's own keys. */
final class TransactionWorkloads {
  static void register(Map<String, Main.Workload> workloads) {
    workloads.put("transaction", run -> run.threads(TransactionWorkloads::transaction));
  }

  private static void transaction(Caller caller) {
    String first = "first:" + caller.index;
    String second = "second:" + caller.index;
    for (String last = null; caller.next(); ) {
      String value = caller.entry().value();
      RTransaction transaction = caller.client.createTransaction(TransactionOptions.defaults());
      RMap<String, String> map = transaction.getMap("map");
      check(Objects.equals(map.put(first, value), last));
      check(Objects.equals(map.put(second, value), last));
      transaction.commit();
      last = value;
    }
  }
}
