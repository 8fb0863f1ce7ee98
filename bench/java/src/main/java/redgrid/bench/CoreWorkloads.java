package redgrid.bench;

import static redgrid.bench.Run.check;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.redisson.api.RBatch;
import org.redisson.api.RBlockingQueue;
import org.redisson.api.RCountDownLatch;
import org.redisson.api.RLock;
import org.redisson.api.RMap;
import org.redisson.api.RMapAsync;
import org.redisson.api.RQueue;
import org.redisson.api.RRateLimiter;
import org.redisson.api.RTopic;
import org.redisson.api.RateType;
import org.redisson.api.RedissonClient;
import redgrid.bench.Run.Entry;

/** The map, queue, rate limiter, topic, latch and lock. */
final class CoreWorkloads {
  private static final String VALUE = Run.ENTRIES.get(0).value();

  static void register(Map<String, Main.Workload> workloads) {
    workloads.put("map.get", CoreWorkloads::mapGet);
    workloads.put("map.get.async", CoreWorkloads::mapGetAsync);
    workloads.put("map.put", CoreWorkloads::mapPut);
    workloads.put("map.put.async", CoreWorkloads::mapPutAsync);
    workloads.put("batch", CoreWorkloads::batch);
    workloads.put("queue", CoreWorkloads::queue);
    workloads.put("queue.async", CoreWorkloads::queueAsync);
    workloads.put("queue.pingpong", CoreWorkloads::queuePingPong);
    workloads.put("limiter", CoreWorkloads::limiter);
    workloads.put("limiter.async", CoreWorkloads::limiterAsync);
    workloads.put("topic.async", CoreWorkloads::topicAsync);
    workloads.put("latch", CoreWorkloads::latch);
    workloads.put("lock.own", run -> run.threads(caller -> lock(caller, "lock:" + caller.index)));
    workloads.put("lock.shared", run -> run.threads(caller -> lock(caller, "lock")));
    workloads.put("lock.guarded", CoreWorkloads::lockGuarded);
  }

  static RMap<String, String> filledMap(Run run) {
    RMap<String, String> map = run.client().getMap("map");
    map.putAll(Run.ENTRIES.stream().collect(Collectors.toMap(Entry::key, Entry::value)), 1_000);
    return map;
  }

  private static void mapGet(Run run) throws Exception {
    RMap<String, String> map = filledMap(run);
    run.threads(caller -> {
      while (caller.next()) {
        Entry entry = caller.entry();
        check(entry.value().equals(map.get(entry.key())));
      }
    });
  }

  private static void mapGetAsync(Run run) throws Exception {
    RMap<String, String> map = filledMap(run);
    run.inFlight(caller -> {
      Entry entry = caller.entry();
      return map.getAsync(entry.key()).thenAccept(found -> check(entry.value().equals(found)));
    });
  }

  private static void mapPut(Run run) throws Exception {
    RMap<String, String> map = filledMap(run);
    run.threads(caller -> {
      while (caller.next()) {
        Entry entry = caller.entry();
        check(entry.value().equals(map.put(entry.key(), entry.value())));
      }
    });
  }

  private static void mapPutAsync(Run run) throws Exception {
    RMap<String, String> map = filledMap(run);
    run.inFlight(caller -> {
      Entry entry = caller.entry();
      return map.putAsync(entry.key(), entry.value())
          .thenAccept(old -> check(entry.value().equals(old)));
    });
  }

  private static void batch(Run run) throws Exception {
    run.threads(caller -> {
      long added = 0;
      while (caller.next(Run.BATCH_SIZE)) {
        RBatch batch = caller.client.createBatch();
        RMapAsync<String, String> map = batch.getMap("map");
        for (int i = 0; i < Run.BATCH_SIZE; i++) {
          Entry entry = caller.entry();
          map.fastPutAsync(entry.key(), entry.value());
        }
        for (Object isNew : batch.execute().getResponses()) added += (Boolean) isNew ? 1 : 0;
      }
      check(caller.client.getMap("map").size() == added);
    });
  }

  private static void queue(Run run) throws Exception {
    RQueue<String> queue = run.client().getQueue("queue");
    run.threads(caller -> {
      while (caller.next()) {
        queue.add(VALUE);
        check(VALUE.equals(queue.poll()));
      }
    });
    check(queue.isEmpty());
  }

  private static void queueAsync(Run run) throws Exception {
    RQueue<String> queue = run.client().getQueue("queue");
    run.inFlight(caller -> queue.addAsync(VALUE)
        .thenCompose(added -> queue.pollAsync())
        .thenAccept(polled -> check(VALUE.equals(polled))));
    check(queue.isEmpty());
  }

  private static void queuePingPong(Run run) throws Exception {
    RedissonClient other = run.newClient();
    Thread echo = Run.spawn(() -> {
      RBlockingQueue<String> ping = other.getBlockingQueue("ping");
      RBlockingQueue<String> pong = other.getBlockingQueue("pong");
      for (String value; !(value = ping.take()).equals("end"); ) pong.add(value);
    });
    run.threads(caller -> {
      RBlockingQueue<String> ping = caller.client.getBlockingQueue("ping");
      RBlockingQueue<String> pong = caller.client.getBlockingQueue("pong");
      while (caller.next(2)) {
        String value = caller.entry().value();
        ping.add(value);
        check(value.equals(pong.take()));
      }
      ping.add("end");
    });
    echo.join();
  }

  private static RRateLimiter generousLimiter(Run run) {
    RRateLimiter limiter = run.client().getRateLimiter("limiter");
    check(limiter.trySetRate(RateType.OVERALL, 100_000_000, Duration.ofSeconds(1)));
    return limiter;
  }

  private static void limiter(Run run) throws Exception {
    RRateLimiter limiter = generousLimiter(run);
    run.threads(caller -> {
      while (caller.next()) check(limiter.tryAcquire());
    });
  }

  private static void limiterAsync(Run run) throws Exception {
    RRateLimiter limiter = generousLimiter(run);
    run.inFlight(caller -> limiter.tryAcquireAsync().thenAccept(Run::check));
  }

  private static void topicAsync(Run run) throws Exception {
    AtomicLong heard = new AtomicLong();
    run.newClient().getTopic("topic").addListener(String.class, (channel, message) -> {
      check(VALUE.equals(message));
      heard.incrementAndGet();
    });
    RTopic topic = run.client().getTopic("topic");
    run.measureBy(heard);
    run.inFlight(caller -> topic.publishAsync(VALUE));
    run.checkReachesTotal(heard);
  }

  private static void latch(Run run) throws Exception {
    RCountDownLatch latch = run.client().getCountDownLatch("latch");
    RCountDownLatch watched = run.newClient().getCountDownLatch("latch");
    // A thread waits, because awaitAsync sometimes misses the opening and then never completes.
    ExecutorService waiter = Executors.newSingleThreadExecutor();
    run.threads(caller -> {
      while (caller.next()) {
        check(latch.trySetCount(8)); // refused unless the last round reached zero
        Future<?> opened = waiter.submit(() -> {
          watched.await();
          return null;
        });
        for (int i = 0; i < 8; i++) latch.countDownAsync();
        opened.get();
      }
    });
    waiter.shutdown();
  }

  private static void lock(Caller caller, String name) {
    RLock lock = caller.client.getLock(name);
    while (caller.next()) {
      lock.lock();
      lock.unlock(); // throws unless this thread held it
    }
  }

  private static void lockGuarded(Run run) throws Exception {
    run.client().getMap("map").fastPut("count", "0");
    run.threads(caller -> {
      RLock lock = caller.client.getLock("lock");
      RMap<String, String> map = caller.client.getMap("map");
      while (caller.next()) {
        lock.lock();
        map.fastPut("count", Long.toString(Long.parseLong(map.get("count")) + 1));
        lock.unlock();
      }
    });
    check(Long.toString(run.total()).equals(run.client().getMap("map").get("count")));
  }
}
