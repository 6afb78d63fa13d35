package mpi;

import io.muster.mpi.core.ErrorClass;
import io.muster.mpi.core.MpiError;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The attributes of one communicator, window or datatype. As in Open MPI, a value is kept in its
 * serialized form, so each read gives a new copy. A value outlasts the key that it was set under.
 */
final class Attributes {
  /** What a key was created for. */
  enum Owner {
    COMMUNICATOR,
    WINDOW,
    DATATYPE
  }

  /** The first key that a program can create. Lower keys are predefined. */
  private static final int FIRST_KEY = 16;

  private static final AtomicInteger NEXT_KEY = new AtomicInteger(FIRST_KEY);
  private static final Map<Integer, Owner> KEYS = new ConcurrentHashMap<>();

  private final Owner owner;
  private final Map<Integer, byte[]> values = new ConcurrentHashMap<>();

  Attributes(Owner owner) {
    this.owner = owner;
  }

  static int createKey(Owner owner) {
    int key = NEXT_KEY.getAndIncrement();
    KEYS.put(key, owner);
    return key;
  }

  static void freeKey(Owner owner, int key) throws MPIException {
    if (!KEYS.remove(key, owner)) {
      throw Errors.general().raise(unknown(owner, key));
    }
  }

  void copyFrom(Attributes other) {
    values.putAll(other.values);
  }

  void set(int key, @Nullable Object value) {
    check(key);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(value);
    } catch (IOException e) {
      throw new MpiError(ErrorClass.ARG, "an attribute must be serializable: " + e, e);
    }
    values.put(key, bytes.toByteArray());
  }

  @SuppressWarnings("BanSerializableRead") // It reads only what this JVM wrote in set.
  @Nullable Object get(int key) {
    check(key);
    byte[] bytes = values.get(key);
    if (bytes == null) {
      return null;
    }
    try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
      return in.readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new MpiError(ErrorClass.OTHER, "cannot copy the attribute: " + e, e);
    }
  }

  void delete(int key) {
    check(key);
    values.remove(key);
  }

  private void check(int key) {
    if (KEYS.get(key) != owner && !values.containsKey(key)) {
      throw unknown(owner, key);
    }
  }

  private static MpiError unknown(Owner owner, int key) {
    return ErrorClass.KEYVAL.error(
        "%s is no key that the program has created for a %s",
        key, owner.name().toLowerCase(Locale.ROOT));
  }
}
