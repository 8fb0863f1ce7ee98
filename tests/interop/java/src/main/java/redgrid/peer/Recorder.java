package redgrid.peer;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Stands in for any listener, and keeps the arguments of each call that it gets. */
public final class Recorder {
  private final BlockingQueue<Object[]> calls = new LinkedBlockingQueue<>();
  private final Object listener;

  private Recorder(Class<?> type) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (method.getDeclaringClass() != Object.class) {
            calls.add(arguments == null ? new Object[0] : arguments);
            return null;
          }
          return method.getName().equals("equals")
              ? proxy == arguments[0]
              : method.invoke(this, arguments);
        };
    listener = Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {type}, handler);
  }

  /** The interface's methods must return nothing. */
  public static Recorder of(Class<?> type) {
    return new Recorder(type);
  }

  public Object listener() {
    return listener;
  }

  /** The arguments of the oldest call not yet taken, or null if none comes in time. */
  public Object[] next(long timeoutMillis) throws InterruptedException {
    return calls.poll(timeoutMillis, TimeUnit.MILLISECONDS);
  }
}
