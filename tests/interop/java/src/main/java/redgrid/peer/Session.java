package redgrid.peer;

import com.fasterxml.jackson.databind.JsonNode;
import java.lang.reflect.InvocationTargetException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.redisson.api.RedissonClient;

/** The threads and objects of one test's client, which end together. */
final class Session {
  private final Map<String, ExecutorService> threads = new HashMap<>();
  private final Values values = new Values();

  /** The thread with this name, or any idle one if the name is empty. */
  Executor thread(String name) {
    return threads.computeIfAbsent(
        name,
        key ->
            key.isEmpty() ? Executors.newCachedThreadPool() : Executors.newSingleThreadExecutor());
  }

  /** Makes a request's call, and describes what it returned or threw. */
  Map<String, Object> call(JsonNode request) {
    try {
      Object result =
          Overloads.invoke(
              values.read(request.get("target")),
              request.get("method").asText(),
              values.readAll(request.get("args")));
      return success(result);
    } catch (InvocationTargetException e) {
      return failure(e.getCause());
    } catch (Throwable e) {
      return failure(e);
    }
  }

  /** Interrupts the threads and shuts down the clients. */
  Map<String, Object> close() {
    threads.values().forEach(ExecutorService::shutdownNow);
    try {
      for (Object object : values.handles()) {
        if (object instanceof RedissonClient client) {
          client.shutdown(0, 2, TimeUnit.SECONDS);
        }
      }
      return success(null);
    } catch (RuntimeException e) {
      return failure(e);
    }
  }

  private Map<String, Object> success(Object result) {
    String type = result == null ? "null" : result.getClass().getTypeName();
    return Map.of("type", type, "result", values.write(result));
  }

  private static Map<String, Object> failure(Throwable error) {
    var message = new StringBuilder(error.toString());
    for (Throwable cause = error.getCause(); cause != null; cause = cause.getCause()) {
      message.append("; caused by ").append(cause);
    }
    return Map.of("error", message.toString());
  }
}
