package com.example;

import org.redisson.Redisson;
import org.redisson.api.RBlockingQueue;
import org.redisson.api.RLock;
import org.redisson.api.RMap;
import org.redisson.api.RedissonClient;
import org.redisson.codec.TypedJsonJacksonCodec;
import org.redisson.config.Config;

/** Stocks some tea, and ships the orders of shop.cpp. It is plain Redisson, on its defaults. */
public final class Shipping {
  public record Order(long id, String item, int quantity) {}

  private Shipping() {}

  public static void main(String[] args) throws InterruptedException {
    Config config = new Config();
    config
        .useSingleServer()
        .setAddress(System.getenv().getOrDefault("REDIS_URL", "redis://127.0.0.1:6379"));
    RedissonClient redisson = Redisson.create(config);
    try {
      restock(redisson, "tea", 10);
      RBlockingQueue<Order> orders =
          redisson.getBlockingQueue("orders", new TypedJsonJacksonCodec(Order.class));
      while (true) {
        Order order = orders.take();
        String news = "Java shipped " + order.quantity() + " " + order.item();
        redisson.getTopic("shipped:" + order.id()).publish(news);
      }
    } finally {
      redisson.shutdown();
    }
  }

  private static void restock(RedissonClient redisson, String item, int quantity) {
    RLock lock = redisson.getLock("stock-lock");
    RMap<String, Integer> stock = redisson.getMap("stock");
    lock.lock();
    try {
      stock.fastPut(item, stock.getOrDefault(item, 0) + quantity);
    } finally {
      lock.unlock();
    }
    System.out.println("stocked " + quantity + " " + item);
  }
}
