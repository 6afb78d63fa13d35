package io.muster.actors.node;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.runtime.ObjectMethods;
import java.util.List;

/**
 * JDK 17 holds on to the types of the last record whose {@code equals}, {@code hashCode} and {@code
 * toString} it linked, in caches of its own static method handles. If that record is Muster's or
 * the program's, their class loader can never be collected.
 */
final class RecordCaches {
  private RecordCaches() {}

  /** Links those methods once more, for a class of the JDK, which takes the caches over. */
  static void displace() {
    if (RecordCaches.class.getClassLoader() == ClassLoader.getSystemClassLoader()) {
      return;
    }
    MethodHandle getter = MethodHandles.identity(String.class);
    for (String method : List.of("equals", "hashCode", "toString")) {
      try {
        ObjectMethods.bootstrap(
            MethodHandles.lookup(), method, MethodHandle.class, String.class, "value", getter);
      } catch (Throwable expected) {
        // A JDK that insists on a real record is a later one, whose caches are soft.
      }
    }
  }
}
