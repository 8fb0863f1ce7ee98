package com.example;

import java.util.List;

/** A sample remote interface. */
public interface Counter {
  String greet(String name);

  long add(int small, long large);

  Double half(Float number);

  byte[] same(byte[] bytes);

  Point sum(List<Point> points);

  void fail(String why);

  boolean hold();
}
