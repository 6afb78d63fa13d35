package io.muster.testkit;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.actors.rank.Programs;
import io.muster.runtime.codec.Handle;
import io.muster.runtime.event.Result;
import io.muster.runtime.run.RankRun;
import java.lang.ref.WeakReference;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a rank's communicators and for every handle that they return, and reports each call
 * to the {@link FaultSchedule}. It knows no method by name, so the API can grow without it.
 */
final class CountingProxies {
  private static final String API = Communicator.class.getPackageName();

  private final FaultSchedule schedule;

  /** A handle has one proxy, so that a program can compare them with {@code ==}. */
  private final Map<Object, WeakReference<Object>> byHandle = new WeakHashMap<>();

  CountingProxies(FaultSchedule schedule) {
    this.schedule = schedule;
  }

  synchronized Object of(RankRun rankRun, Object handle) {
    WeakReference<Object> known = byHandle.get(handle);
    Object proxy = known == null ? null : known.get();
    if (proxy == null) {
      Set<Class<?>> types = new LinkedHashSet<>();
      for (Class<?> type = handle.getClass(); type != null; type = type.getSuperclass()) {
        for (Class<?> implemented : type.getInterfaces()) {
          if (implemented.getPackageName().equals(API) || implemented == Handle.class) {
            types.add(implemented);
          }
        }
      }
      proxy =
          Proxy.newProxyInstance(
              Handle.class.getClassLoader(),
              types.toArray(Class<?>[]::new),
              new Counter(rankRun, handle));
      byHandle.put(handle, new WeakReference<>(proxy));
    }
    return proxy;
  }

  /** Counts the whole task of a call as one call of its rank. */
  Programs.Body around(RankRun rankRun, Programs.Body task) {
    if (!rankRun.run().isCall()) {
      return task;
    }
    return () -> {
      List<FaultSchedule.Trigger> due = schedule.onCall(rankRun.id(), FaultSchedule.TASK, true);
      fire(rankRun, due, false);
      Result result;
      try {
        result = task.run();
      } catch (Exception | Error e) {
        if (!rankRun.localRank().hasCrashed()) {
          schedule.observer.onThrow();
        }
        throw e;
      } finally {
        fire(rankRun, due, true);
      }
      rankRun.checkAlive();
      schedule.observer.onResult(() -> result.decode(rankRun));
      return result;
    };
  }

  private static void fire(RankRun rankRun, List<FaultSchedule.Trigger> due, boolean afterCall) {
    boolean fired = false;
    for (FaultSchedule.Trigger trigger : due) {
      if (trigger.afterCall == afterCall) {
        trigger.fire();
        fired = true;
      }
    }
    if (fired) {
      rankRun.checkAlive();
    }
  }

  /**
   * Tells whether a result needs a proxy. Events and plain values get none: they must travel or be
   * combined as they are, and they make no calls of their own.
   */
  private static boolean isHandle(Class<?> declared, Object value) {
    return declared.isInterface()
        && declared.getPackageName().equals(API)
        && declared != Event.class
        && !Proxy.isProxyClass(value.getClass())
        && (value instanceof AutoCloseable || !value.getClass().isRecord());
  }

  /**
   * Every method may communicate, except {@code close} and getters such as {@code size} and {@code
   * failedRanks}.
   */
  private static boolean mayCommunicate(Method method) {
    Class<?> result = method.getReturnType();
    boolean plainValue =
        result != void.class && (result.isPrimitive() || result.isArray() || result == Set.class);
    return method.getParameterCount() > 0 || !(plainValue || method.getName().equals("close"));
  }

  private final class Counter implements InvocationHandler {
    private final RankRun rankRun;
    private final Object handle;

    Counter(RankRun rankRun, Object handle) {
      this.rankRun = rankRun;
      this.handle = handle;
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments)
        throws Throwable {
      Class<?> owner = method.getDeclaringClass();
      // A dead rank's calls while it unwinds are not counted, or they would count as its
      // replacement's.
      if (owner == Object.class
          || owner == Handle.class
          || owner == Event.class
          || rankRun.localRank().hasCrashed()) {
        return forward(method, arguments);
      }
      List<FaultSchedule.Trigger> due =
          schedule.onCall(rankRun.id(), method.getName(), mayCommunicate(method));
      fire(rankRun, due, false);
      try {
        return forward(method, arguments);
      } finally {
        fire(rankRun, due, true);
      }
    }

    private @Nullable Object forward(Method method, Object @Nullable [] arguments)
        throws Throwable {
      for (int i = 0; arguments != null && i < arguments.length; i++) {
        if (arguments[i] != null
            && Proxy.isProxyClass(arguments[i].getClass())
            && Proxy.getInvocationHandler(arguments[i]) instanceof Counter counter) {
          arguments[i] = counter.handle;
        }
      }
      try {
        Object result = method.invoke(handle, arguments);
        return result != null && isHandle(method.getReturnType(), result)
            ? of(rankRun, result)
            : result;
      } catch (InvocationTargetException e) {
        throw e.getCause();
      }
    }
  }
}
