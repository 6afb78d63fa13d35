package mpi;

import io.muster.mpi.core.ErrorClass;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Hints, as pairs of strings. Muster keeps them, and acts only on a window's {@code no_locks}. */
public final class Info implements Freeable, Cloneable {
  private final Map<String, String> hints = Collections.synchronizedMap(new LinkedHashMap<>());
  private volatile boolean gone;

  /** Creates one without any pair. */
  public Info() throws MPIException {}

  Info(Map<String, String> hints, boolean gone) {
    this.hints.putAll(hints);
    this.gone = gone;
  }

  /** Returns a copy of the pairs, of which a null info has none. */
  static Map<String, String> hintsOf(@Nullable Info info) {
    if (info == null || info.gone) {
      return new LinkedHashMap<>();
    }
    synchronized (info.hints) {
      return new LinkedHashMap<>(info.hints);
    }
  }

  Map<String, String> hints() {
    if (gone) {
      throw ErrorClass.INFO.error("the Info is null or has been freed");
    }
    return hints;
  }

  private static String checkKey(String key) {
    if (key == null || key.isEmpty() || key.length() >= MPI.MAX_INFO_KEY) {
      throw ErrorClass.INFO_KEY.error(
          "a key has 1 to %s characters, unlike \"%s\"", MPI.MAX_INFO_KEY - 1, key);
    }
    return key;
  }

  /** Sets a key's value. */
  public void set(String key, String value) throws MPIException {
    Errors.general()
        .run(
            () -> {
              if (value == null || value.length() >= MPI.MAX_INFO_VAL) {
                throw ErrorClass.INFO_VALUE.error(
                    "the value of %s must be a string of under %s characters",
                    key, MPI.MAX_INFO_VAL);
              }
              hints().put(checkKey(key), value);
            });
  }

  /** Returns a key's value, or null if it has none. */
  public @Nullable String get(String key) throws MPIException {
    return Errors.general().call(() -> hints().get(checkKey(key)));
  }

  /** Removes a key, which must have a value. */
  public void delete(String key) throws MPIException {
    if (Errors.general().call(() -> hints().remove(checkKey(key)) == null)) {
      throw Errors.general().raise(ErrorClass.INFO_NOKEY.error("the Info has no key %s", key));
    }
  }

  /** Returns the number of keys. */
  public int size() throws MPIException {
    return Errors.general().call(() -> hints().size());
  }

  /** Returns a key by its place in the order in which the keys were first set. */
  public String getKey(int index) throws MPIException {
    String[] keys = Errors.general().call(() -> hints().keySet().toArray(new String[0]));
    if (index < 0 || index >= keys.length) {
      throw Errors.general()
          .raise(ErrorClass.INFO_KEY.error("an Info of %s keys has no key %s", keys.length, index));
    }
    return keys[index];
  }

  /** Does what {@link #dup} does, with an unchecked exception. */
  @Override
  public Info clone() {
    try {
      return dup();
    } catch (MPIException e) {
      throw Errors.unchecked(e);
    }
  }

  /** Returns an independent copy. */
  public Info dup() throws MPIException {
    Errors.general().run(this::hints);
    return new Info(hintsOf(this), false);
  }

  @Override
  public void free() throws MPIException {
    Errors.general().run(this::hints);
    gone = true;
  }

  /** Tells whether this is {@link MPI#INFO_NULL} or has been freed. */
  public boolean isNull() {
    return gone;
  }
}
