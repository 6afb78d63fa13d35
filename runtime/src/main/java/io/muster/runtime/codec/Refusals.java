package io.muster.runtime.codec;

import com.esotericsoftware.kryo.KryoException;
import java.lang.reflect.InvocationTargetException;

/** What a user reads when a value cannot travel. */
final class Refusals {
  private Refusals() {}

  static IllegalArgumentException unregistered(Class<?> type) {
    String name = type.getName();
    if (type.isHidden()) {
      int end = name.indexOf("$$Lambda");
      return new IllegalArgumentException(
          ("A lambda in %s cannot travel because it is not serializable. Declare it as a Task, or"
                  + " cast it where it is written: (%s & Serializable) ...")
              .formatted(end < 0 ? name : name.substring(0, end), roleOf(type)));
    }
    if (type.getClassLoader() == null) {
      return closed(type, type);
    }
    if (type.isAnonymousClass()) {
      return new IllegalArgumentException(
          ("The anonymous class %s cannot travel. Use a serializable lambda, a record, or a named"
                  + " class that you register.")
              .formatted(name));
    }
    return new IllegalArgumentException(
        ("%s cannot travel because it is not registered. Make it a record, or call"
                + " Muster.builder().register(%s.class) in every JVM. If a lambda captured it as"
                + " 'this', copy the fields it needs into local variables first.")
            .formatted(name, type.getSimpleName()));
  }

  static IllegalArgumentException closed(Class<?> type, Class<?> owner) {
    return new IllegalArgumentException(
        ("%s cannot travel: Muster.builder().register(%s.class) is not enough, because the fields"
                + " of %s are closed to reflection. Pass a Kryo serializer as the second argument,"
                + " open the package, or send the data in a record.")
            .formatted(type.getName(), type.getSimpleName(), owner.getName()));
  }

  static IllegalArgumentException missing(String name, ClassNotFoundException cause) {
    return new IllegalArgumentException(
        ("the class %.300s is missing here. Give every JVM the same class path, or pass the loader"
                + " that has it to Muster.builder().classLoader(...).")
            .formatted(name),
        cause);
  }

  static IllegalArgumentException cyclic(Object value) {
    return new IllegalArgumentException(
        ("The value is cyclic: a %s contains itself, so no muster.object-depth is deep enough."
                + " Break the cycle, or make the field that points back transient.")
            .formatted(value.getClass().getName()));
  }

  static IllegalArgumentException tooDeep(int maxDepth) {
    return new IllegalArgumentException(
        ("The value is cyclic or nested deeper than muster.object-depth (%d). Flatten it into an"
                + " array or a list, or raise that setting.")
            .formatted(maxDepth));
  }

  static IllegalArgumentException outOfStack(int maxDepth) {
    return new IllegalArgumentException(
        ("The value is cyclic or too deep for this thread's stack, although muster.object-depth is"
                + " %d. Flatten it into an array or a list, or raise -Xss.")
            .formatted(maxDepth));
  }

  /** Looks through the wrappers that reflection and Kryo put around a failure. */
  static Throwable unwrap(Throwable thrown) {
    Throwable cause = thrown.getCause();
    boolean wrapper =
        thrown instanceof InvocationTargetException || thrown instanceof KryoException;
    return wrapper && cause != null ? unwrap(cause) : thrown;
  }

  private static String roleOf(Class<?> lambda) {
    Class<?>[] roles = lambda.getInterfaces();
    return roles.length == 0 ? "Function" : roles[0].getSimpleName();
  }
}
