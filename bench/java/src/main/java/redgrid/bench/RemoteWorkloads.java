package redgrid.bench;

import static redgrid.bench.Run.check;

import java.util.Map;
import org.redisson.api.RRemoteService;
import org.redisson.api.RedissonClient;
import org.redisson.api.options.PlainOptions;
import org.redisson.codec.Kryo5Codec;

/** Remote calls to a second client. Public, because Redisson calls the interface by reflection. */
public final class RemoteWorkloads {
  public interface Echo {
    String echo(String text);
  }

  public static final class Echoer implements Echo {
    @Override
    public String echo(String text) {
      return text;
    }
  }

  static void register(Map<String, Main.Workload> workloads) {
    workloads.put("rpc", RemoteWorkloads::rpc);
  }

  private static void rpc(Run run) throws InterruptedException {
    service(run.newClient()).register(Echo.class, new Echoer(), 8);
    Echo proxy = service(run.client()).get(Echo.class);
    run.threads(
        caller -> {
          while (caller.next()) {
            String value = caller.entry().value();
            check(proxy.echo(value).equals(value));
          }
        });
  }

  /** StringCodec cannot carry a request, so this takes Redisson's default codec. */
  private static RRemoteService service(RedissonClient client) {
    return client.getRemoteService(PlainOptions.name("redisson_rs").codec(new Kryo5Codec()));
  }
}
