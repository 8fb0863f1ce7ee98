package com.example;

import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RMap;
import org.redisson.api.RTopic;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/**
 * An ordinary service on Redisson's defaults. It handles the orders of the C++ shop in
 * tests/packaging/consumer. Its argument is the server's URL.
 */
public final class Warehouse {
  private static final int ORDER_COUNT = 3;

  private Warehouse() {}

  public static void main(String[] args) throws InterruptedException {
    Config config = new Config();
    config.useSingleServer().setAddress(args[0]);
    RedissonClient redisson = Redisson.create(config);
    try {
      for (int i = 0; i < ORDER_COUNT; i++) {
        handle(redisson, redisson.<String>getBlockingQueue("orders").take());
        redisson.getCountDownLatch("handled").countDown();
      }
    } finally {
      redisson.shutdown();
    }
  }

  private static void handle(RedissonClient redisson, String item) {
    RLock stockLock = redisson.getLock("stock-lock");
    RMap<String, Integer> stock = redisson.getMap("stock");
    RTopic news = redisson.getTopic("news");
    if (!stockLock.tryLock()) {
      news.publish("waiting for the stock");
      stockLock.lock();
    }
    try {
      if (redisson.getRateLimiter("couriers").tryAcquire()) {
        stock.fastPut(item, stock.get(item) - 1);
        news.publish("shipped " + item);
      } else {
        news.publish("delayed " + item);
      }
    } finally {
      stockLock.unlock();
    }
  }
}
