package redgrid.peer;

import com.example.Counter;
import com.example.Point;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.redisson.api.RFuture;
import org.redisson.api.RRemoteService;
import org.redisson.api.RedissonClient;
import org.redisson.api.RemoteInvocationOptions;
import org.redisson.api.annotation.RRemoteAsync;
import org.redisson.codec.JsonJacksonCodec;

/** Java's two sides of the remote interface `Counter`. */
public final class Remotes implements Counter {
  /** What a Java caller needs in order to cancel. */
  @RRemoteAsync(Counter.class)
  public interface CounterAsync {
    RFuture<Boolean> hold();
  }

  private final RRemoteService service;
  private final AtomicInteger holding = new AtomicInteger();
  private RFuture<Boolean> held;

  @SuppressWarnings("deprecation")
  private Remotes(RedissonClient client) {
    service = client.getRemoteService("office", new JsonJacksonCodec());
  }

  public static Remotes of(RedissonClient client) {
    return new Remotes(client);
  }

  public void serve() {
    service.register(Counter.class, this, 2);
  }

  public int holding() {
    return holding.get();
  }

  /** Calls each method that has a result, and lists the results. */
  public List<Object> callAll() {
    Counter counter = service.get(Counter.class, patient());
    Point point = new Point();
    point.x = 1;
    point.y = 2;
    List<Object> results = new ArrayList<>();
    results.add(counter.greet("Änn"));
    results.add(counter.add(1, 2));
    results.add(counter.half(3f));
    results.add(counter.half(null));
    results.add((int) counter.same(new byte[] {-7})[0]);
    results.add(counter.sum(new ArrayList<>(List.of(point, point))).y);
    return results;
  }

  public void callFail(String why) {
    service.get(Counter.class, patient()).fail(why);
  }

  public void callFailAndForget(String why) {
    service.get(Counter.class, patient().noResult()).fail(why);
  }

  public void callFailInHaste(String why) {
    service.get(Counter.class, patient().expectAckWithin(200, TimeUnit.MILLISECONDS)).fail(why);
  }

  public void beginHold() {
    held = service.get(CounterAsync.class, patient()).hold();
  }

  public boolean cancelHold() {
    return held.cancel(true);
  }

  private static RemoteInvocationOptions patient() {
    return RemoteInvocationOptions.defaults().expectAckWithin(20, TimeUnit.SECONDS);
  }

  @Override
  public String greet(String name) {
    return "hi " + name;
  }

  @Override
  public long add(int small, long large) {
    return small + large;
  }

  @Override
  public Double half(Float number) {
    return number == null ? null : number / 2.0;
  }

  @Override
  public byte[] same(byte[] bytes) {
    return bytes;
  }

  @Override
  public Point sum(List<Point> points) {
    Point sum = new Point();
    for (Point point : points) {
      sum.x += point.x;
      sum.y += point.y;
    }
    return sum;
  }

  @Override
  public void fail(String why) {
    throw new IllegalStateException(why);
  }

  @Override
  public boolean hold() {
    holding.incrementAndGet();
    try {
      return new CountDownLatch(1).await(1, TimeUnit.MINUTES);
    } catch (InterruptedException e) {
      return false;
    } finally {
      holding.decrementAndGet();
    }
  }
}
