package com.example;

/** A sample struct. */
public class Point {
  public int x;
  public int y;
}
