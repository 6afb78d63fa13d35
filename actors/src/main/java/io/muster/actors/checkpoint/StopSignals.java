package io.muster.actors.checkpoint;

import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntConsumer;

/**
 * Catches the {@link SchedulerSignals} while anyone listens, and gives them back to their former
 * handlers afterwards. {@code sun.misc.Signal} is the JDK's only way, and is reached by reflection
 * because the compiler's warning about it cannot be suppressed. Thread-safe.
 */
public final class StopSignals {
  private static final List<IntConsumer> LISTENERS = new CopyOnWriteArrayList<>();
  private static final Map<String, Object> FORMER = new HashMap<>();

  private StopSignals() {}

  /** The listener gets the signal's number. Adding one twice does nothing. */
  public static synchronized void add(IntConsumer listener) {
    if (LISTENERS.contains(listener)) {
      return;
    }
    LISTENERS.add(listener);
    if (LISTENERS.size() == 1) {
      try {
        Object handler =
            MethodHandleProxies.asInterfaceInstance(
                Class.forName("sun.misc.SignalHandler"),
                MethodHandles.lookup()
                    .findStatic(
                        StopSignals.class,
                        "onSignal",
                        MethodType.methodType(void.class, Object.class)));
        for (String name : SchedulerSignals.catchable(System.getenv())) {
          FORMER.put(name, handle(name, handler));
        }
      } catch (ReflectiveOperationException e) {
        LISTENERS.clear();
        throw new IllegalStateException(
            "a checkpoint folder needs a JVM that can catch SIGTERM and SIGUSR1, so none with -Xrs",
            e);
      }
    }
  }

  public static synchronized void remove(IntConsumer listener) {
    if (LISTENERS.remove(listener) && LISTENERS.isEmpty()) {
      try {
        for (Map.Entry<String, Object> former : FORMER.entrySet()) {
          Object unused = handle(former.getKey(), former.getValue());
        }
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException("cannot restore the handlers of SIGTERM and SIGUSR1", e);
      }
    }
  }

  private static Object handle(String name, Object handler) throws ReflectiveOperationException {
    Class<?> signal = Class.forName("sun.misc.Signal");
    return signal
        .getMethod("handle", signal, Class.forName("sun.misc.SignalHandler"))
        .invoke(null, signal.getConstructor(String.class).newInstance(name), handler);
  }

  @SuppressWarnings("UnusedMethod") // The handler calls it.
  private static void onSignal(Object signal) throws ReflectiveOperationException {
    int number = (Integer) signal.getClass().getMethod("getNumber").invoke(signal);
    String name = (String) signal.getClass().getMethod("getName").invoke(signal);
    if (SchedulerSignals.asksToStop(name, System.getenv())) {
      LISTENERS.forEach(listener -> listener.accept(number));
    }
  }
}
