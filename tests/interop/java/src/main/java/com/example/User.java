package com.example;

import java.util.List;

/** A sample struct with primitive, boxed, list and nested fields. */
public class User {
  public String name;
  public long id;
  public Long version;
  public boolean active;
  public double score;
  public List<String> tags;
  public Point home;
}
