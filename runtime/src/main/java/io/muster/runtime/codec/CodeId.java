package io.muster.runtime.codec;

import java.util.ArrayList;
import java.util.List;

/**
 * What another build knows a lambda or a {@linkplain NumberedClasses numbered class} by. The reader
 * searches the scope for code with the same fingerprint, whatever number that code has there.
 *
 * @param scope the name of the nearest class around the code that is not numbered
 * @param place the method or field where the code was written
 * @param ordinal which one it is of the anonymous classes with this fingerprint and place
 * @param source the file and line in the writer's build, which only a refusal uses
 */
record CodeId(String scope, String fingerprint, String place, int ordinal, String source) {
  /** Begins the fingerprint of code whose class file the writer could not read. */
  private static final String UNREAD = "?";

  static CodeId ofClass(ObjectCodec codec, Class<?> type) {
    Class<?> scope = NumberedClasses.scopeOf(type);
    codec.remember(scope);
    String fingerprint = fingerprintOf(type);
    String place = NumberedClasses.placeOf(type);
    int ordinal = Math.max(0, matches(scope, fingerprint, place).indexOf(type));
    return new CodeId(
        scope.getName(), fingerprint, place, ordinal, ClassCode.of(type).sourceOf(null));
  }

  /** {@code body} is a name followed by a descriptor, or empty for a method reference. */
  static CodeId ofLambda(ObjectCodec codec, Class<?> home, String body) {
    Class<?> scope = NumberedClasses.scopeOf(home);
    codec.remember(scope);
    return new CodeId(
        scope.getName(),
        body.isEmpty() ? "" : fingerprintOf(home, body),
        body.startsWith("lambda$") ? body.split("[$(]", -1)[1] : "",
        0,
        ClassCode.of(home).sourceOf(body));
  }

  static CodeId parse(String text) {
    String[] parts = text.split(";", 5);
    if (parts.length != 5) {
      throw new IllegalArgumentException("the identity of a lambda or a class is damaged");
    }
    return new CodeId(parts[0], parts[1], parts[2], Integer.parseInt(parts[3]), parts[4]);
  }

  /** Returns a text with no slash in it. */
  String text() {
    return String.join(";", scope, fingerprint, place, Integer.toString(ordinal), source);
  }

  /** Returns this build's class with the code of the one that the writer had under {@code name}. */
  Class<?> findClass(ObjectCodec codec, String name) {
    Class<?> outer = codec.load(scope);
    List<Class<?>> found = matches(outer, fingerprint, place);
    if (!found.isEmpty()) {
      return found.get(Math.max(0, Math.min(ordinal, found.size() - 1)));
    }
    // A scope whose file cannot be read lists no classes.
    Class<?> namesake = ClassCode.of(outer).opaque ? ClassCode.resolve(name, outer) : null;
    if (namesake != null && fingerprintOf(namesake).equals(fingerprint)) {
      return namesake;
    }
    boolean anonymous = NumberedClasses.withoutNumbers(name).endsWith("$");
    throw refusal((anonymous ? "the anonymous class " : "the local class ") + name);
  }

  /** Returns whether a method of this build is the lambda's body. */
  boolean isBody(Class<?> home, String method) {
    return ClassCode.of(home).isNumbered(method) && fingerprintOf(home, method).equals(fingerprint);
  }

  IllegalArgumentException refusal(String what) {
    String where =
        (place.isEmpty() ? scope : scope + "." + place)
            + (source.isEmpty() ? "" : "(" + source + ")");
    return new IllegalArgumentException(
        fingerprint.startsWith(UNREAD)
            ? ("%.300s in %.300s cannot be compared with this build's, since the JVM that wrote it"
                    + " found no class file for it, or one that had been rebuilt. Use a record or a"
                    + " named class.")
                .formatted(what, where)
            : ("%.300s, written at %.300s in another build, is not in this build: its code differs"
                    + " or is missing. Use the same build, or move code that changes into a named"
                    + " method or class.")
                .formatted(what, where));
  }

  /** Returns the scope's classes with a fingerprint: those in the given place, if it has any. */
  private static List<Class<?>> matches(Class<?> scope, String fingerprint, String place) {
    List<Class<?>> anywhere = new ArrayList<>();
    List<Class<?>> inPlace = new ArrayList<>();
    for (Class<?> type : NumberedClasses.within(scope)) {
      if (fingerprintOf(type).equals(fingerprint)) {
        (NumberedClasses.placeOf(type).equals(place) ? inPlace : anywhere).add(type);
      }
    }
    return inPlace.isEmpty() ? anywhere : inPlace;
  }

  private static String fingerprintOf(Class<?> type) {
    return markOf(type) + CodeFingerprint.of(type);
  }

  private static String fingerprintOf(Class<?> home, String method) {
    return markOf(home) + CodeFingerprint.of(home, method);
  }

  private static String markOf(Class<?> type) {
    return ClassCode.of(type).bytes == 0 ? UNREAD : "";
  }
}
