package io.muster.test.files;

import io.muster.Communicator;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;

/** Lets a test act between the collective steps of a call on a file. */
final class Steps {
  private Steps() {}

  interface Action {
    /** Gets the name of the communicator's method that is about to run. */
    void before(String method) throws Exception;
  }

  static Communicator watched(Communicator world, Action action) {
    return (Communicator)
        Proxy.newProxyInstance(
            Communicator.class.getClassLoader(),
            new Class<?>[] {Communicator.class},
            (proxy, method, arguments) -> {
              if (arguments != null) {
                action.before(method.getName());
              }
              try {
                return method.invoke(world, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }
}
