package redgrid.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.Config;
import org.redisson.config.TransportMode;

/** One row: the twin of the C++ harness's Run, which also owns the clients. */
final class Run {
  record Entry(String key, String value) {}

  interface Body {
    void run(Caller caller) throws Exception;
  }

  interface Task {
    void run() throws Exception;
  }

  static final int BATCH_SIZE = 1_000;
  static final List<Entry> ENTRIES =
      IntStream.range(0, 10_000)
          .mapToObj(i -> new Entry("key:" + i, String.format("%64d", i).replace(' ', 'v')))
          .toList();

  volatile boolean stopping;
  volatile double sampledShare;

  private final Scanner driver;
  private final String url;
  private final boolean cluster;
  private final int clientCount;
  private final List<RedissonClient> clients = new ArrayList<>();
  private final List<Caller> callers = new ArrayList<>();
  private AtomicLong counter;

  /** Reads the rest of a start request. */
  Run(Scanner driver) {
    this.driver = driver;
    url = "redis://" + driver.next() + ":" + driver.next();
    cluster = driver.nextInt() != 0;
    clientCount = driver.nextInt();
    int callerCount = clientCount * driver.nextInt();
    for (int i = 0; i < clientCount; i++) newClient();
    for (int i = 0; i < callerCount; i++) {
      callers.add(new Caller(this, i, clients.get(i % clientCount)));
    }
  }

  static void check(boolean right) {
    if (!right) fail(new AssertionError("wrong result"));
  }

  static void fail(Throwable error) {
    error.printStackTrace();
    Runtime.getRuntime().halt(1);
  }

  /** The first of the row's clients. */
  RedissonClient client() {
    return clients.get(0);
  }

  /** A further client, with the settings that are fastest on one core. */
  RedissonClient newClient() {
    Config config = new Config();
    config.setCodec(StringCodec.INSTANCE).setNettyThreads(1).setTransportMode(TransportMode.EPOLL);
    if (cluster) {
      config.useClusterServers().addNodeAddress(url);
    } else {
      config.useSingleServer().setAddress(url);
    }
    RedissonClient client = Redisson.create(config);
    clients.add(client);
    return client;
  }

  /** Starts a task on a thread of its own. If it throws, the row fails. */
  static Thread spawn(Task task) {
    Thread thread =
        new Thread(
            () -> {
              try {
                task.run();
              } catch (Exception error) {
                fail(error);
              }
            });
    thread.start();
    return thread;
  }

  /** Runs `body` on a thread for each caller, and returns when the row is over. */
  void threads(Body body) throws InterruptedException {
    List<Thread> threads = callers.stream().map(caller -> spawn(() -> body.run(caller))).toList();
    answerDriver();
    for (Thread thread : threads) thread.join();
  }

  /** Keeps one `pass` in flight for each caller. The next starts on Netty's thread, with no hop. */
  void inFlight(Function<Caller, CompletionStage<?>> pass) throws InterruptedException {
    CountDownLatch running = new CountDownLatch(callers.size());
    for (Caller caller : callers) chain(caller, pass, running);
    answerDriver();
    running.await();
  }

  /** Measures by this counter instead of by the callers' passes. */
  void measureBy(AtomicLong counter) {
    this.counter = counter;
  }

  /** Waits for a counter to reach the callers' total, and fails the row if it ends elsewhere. */
  void checkReachesTotal(AtomicLong counter) throws InterruptedException {
    for (int i = 0; i < 10_000 && counter.get() < total(); i++) Thread.sleep(1);
    check(counter.get() == total());
  }

  /** The operations of all callers, the warm-up included. */
  long total() {
    return callers.stream().mapToLong(caller -> caller.completed.get()).sum();
  }

  void finish() {
    clients.forEach(RedissonClient::shutdown);
    System.out.println(join(callers.stream().flatMapToLong(caller -> caller.latencies.build())));
  }

  private static void chain(
      Caller caller, Function<Caller, CompletionStage<?>> pass, CountDownLatch running) {
    try {
      if (!caller.next()) {
        running.countDown();
        return;
      }
      pass.apply(caller)
          .whenComplete(
              (result, error) -> {
                if (error != null) fail(error);
                chain(caller, pass, running);
              });
    } catch (RuntimeException | StackOverflowError error) {
      fail(error); // a future would swallow it
    }
  }

  private void answerDriver() {
    System.out.println("started");
    while (driver.next().equals("count")) {
      sampledShare = Double.parseDouble(driver.next());
      long[] counts = new long[clientCount];
      for (Caller caller : callers) counts[caller.index % clientCount] += caller.completed.get();
      if (counter != null) counts = new long[] {counter.get()};
      System.out.println(System.nanoTime() + " " + join(LongStream.of(counts)));
    }
    stopping = true;
  }

  private static String join(LongStream numbers) {
    return numbers.mapToObj(Long::toString).collect(Collectors.joining(" "));
  }
}
