package io.muster.runtime.codec;

import com.esotericsoftware.kryo.KryoException;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import org.jspecify.annotations.Nullable;

/** What a user reads when a value cannot travel. */
final class Refusals {
  static final int MAX_BYTES = Integer.MAX_VALUE - 8;

  private Refusals() {}

  static String unregistered(Class<?> type) {
    if (type.isAnonymousClass()) {
      return ("The anonymous class %s cannot travel, since muster.objects is 'registered'. Use a"
              + " serializable lambda, a record, or a named class that you register.")
          .formatted(type.getName());
    }
    return ("%s cannot travel because it is not registered, and muster.objects is 'registered'. Make"
            + " it a record, or call Muster.builder().register(%s.class) in every JVM.")
        .formatted(type.getName(), type.getSimpleName());
  }

  static String plainLambda(Class<?> type) {
    String name = type.getName();
    int end = name.indexOf("$$Lambda");
    Class<?>[] roles = type.getInterfaces();
    return ("A lambda in %s cannot travel because it is not serializable. Declare it as a Task, or"
            + " cast it where it is written: (%s & Serializable) ...")
        .formatted(
            end < 0 ? name : name.substring(0, end),
            roles.length == 0 ? "Function" : roles[0].getSimpleName());
  }

  static String closed(Class<?> type, Class<?> owner) {
    return ("%s cannot travel: %s has no serial form, and its fields are closed to reflection. Keep it"
            + " out of the value, make its field transient, or register a Kryo serializer for it.")
        .formatted(type.getName(), owner == type ? "it" : owner.getName());
  }

  static String view(Class<?> type) {
    return type.getName()
        + " cannot travel: it is a view of an object that rebuilds itself when it is"
        + " read. Send that object, or copy the view into a collection of its own.";
  }

  static String crowded(Class<?> type) {
    return type.getName()
        + " cannot travel: so many of its keys share a bucket that a copy would iterate in"
        + " another order. Let it extend LinkedHashMap or LinkedHashSet.";
  }

  static String changedByConstructor(Field component) {
    return ("%s cannot travel: its constructor would change '%s' in the copy. Move that"
            + " calculation to a factory method.")
        .formatted(component.getDeclaringClass().getName(), component.getName());
  }

  static String detached(Class<?> view, Class<?> backing) {
    return ("%s cannot travel: it is a view of a %s in the same value, and their copies would not stay"
            + " attached. Make the view when you need it, or copy it into a collection of its own.")
        .formatted(view.getName(), backing.getName());
  }

  static String actorRef(Class<?> type) {
    return type.getName()
        + " cannot travel: an ActorRef belongs to its ActorSystem. Send the string that"
        + " ActorRefResolver makes of it, or register a Kryo serializer for it.";
  }

  static String threw(Class<?> type, Throwable thrown) {
    return type.getName() + " cannot travel: its serial form threw " + thrown;
  }

  static String addedButNotWritten(Class<?> owner) {
    return owner.getName()
        + " cannot travel: it has an @Added field, but its writeObject or readObject does not use"
        + " the default fields. Call defaultWriteObject and defaultReadObject first.";
  }

  static IllegalArgumentException otherFields(Class<?> type, String difference) {
    return new IllegalArgumentException(
        "%s had other fields or constants where the value was written%.500s. Use the same build."
            .formatted(type.getName(), difference.isEmpty() ? "" : ": " + difference));
  }

  static IllegalArgumentException skipped(Class<?> type, @Nullable String reason) {
    return new IllegalArgumentException(
        "a %s is shared with an @Added field that this build lacks, and %s"
            .formatted(type.getName(), reason));
  }

  static IllegalArgumentException missing(String name, ClassNotFoundException cause) {
    return new IllegalArgumentException(
        ("the class %.300s is missing here. Give every JVM the same class path, or pass the loader"
                + " that has it to Muster.builder().classLoader(...).")
            .formatted(name),
        cause);
  }

  static IllegalArgumentException cyclic(Throwable cause) {
    return new IllegalArgumentException(
        ("The value has a cycle that cannot be rebuilt: %s. Send an ordinary object of the cycle"
                + " first, or make the field that points back transient.")
            .formatted(cause instanceof IllegalArgumentException ? cause.getMessage() : cause),
        cause);
  }

  static IllegalArgumentException notRebuilt(Throwable cause, boolean cyclic) {
    return cyclic
        ? cyclic(cause)
        : new IllegalArgumentException(
            "The value cannot travel: a trial copy of its records failed with " + cause, cause);
  }

  static IllegalArgumentException tooDeep(int maxDepth) {
    return new IllegalArgumentException(
        ("The value is nested deeper than muster.object-depth (%s). Flatten it into an array or a"
                + " list, or raise that setting.")
            .formatted(maxDepth));
  }

  static int checkSize(long bytes) {
    if (bytes > MAX_BYTES) {
      throw new IllegalArgumentException(
          "The value takes more than the limit of 2 GiB. Send it in parts, or as a Slice.");
    }
    return (int) bytes;
  }

  /**
   * Looks through the wrappers of reflection and Kryo. Lack of memory is no refusal: it is thrown.
   */
  static Throwable causeOf(Throwable thrown, int maxDepth) {
    Throwable cause = thrown;
    while ((cause instanceof InvocationTargetException || cause instanceof KryoException)
        && cause.getCause() != null) {
      cause = cause.getCause();
    }
    if (cause instanceof OutOfMemoryError error) {
      throw error;

    } else if (cause instanceof StackOverflowError) {
      return new IllegalArgumentException(
          ("The value is too deep for this thread's stack, although muster.object-depth is %s."
                  + " Flatten it into an array or a list, or raise -Xss.")
              .formatted(maxDepth),
          cause);
    }
    return cause;
  }
}
