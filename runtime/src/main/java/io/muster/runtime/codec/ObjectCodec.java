package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Kryo;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns object graphs into bytes and back, with a pool of {@link ValueKryo} instances. Nothing of
 * Kryo is loaded before the first value. The bytes name each class and any serializer of the
 * user's, so they do not depend on what else is registered. Thread-safe and reentrant.
 */
public final class ObjectCodec {
  /** The version of the format that is written. Stored values of earlier versions still open. */
  public static final int FORMAT = 2;

  private static final int MAX_IDLE_KRYOS = 32;
  private static final int MAX_SENT_CLASSES = 8192;

  final List<Registration> registrations;
  final List<Consumer<Kryo>> setups;
  final boolean registeredOnly;
  final int maxDepth;

  private final ClassLoader classLoader;

  /** Whether every value may reach another build, as a stored one always may. */
  final boolean acrossBuilds;

  private final BlockingQueue<ValueKryo> idle = new ArrayBlockingQueue<>(MAX_IDLE_KRYOS);

  /** Lets a value come back to its own JVM even when the loader cannot see its class. */
  private final Map<String, Class<?>> sent = new ConcurrentHashMap<>();

  public ObjectCodec(List<Registration> registrations, ClassLoader classLoader, int maxDepth) {
    this(registrations, List.of(), false, classLoader, maxDepth);
  }

  public ObjectCodec(
      List<Registration> registrations,
      List<Consumer<Kryo>> setups,
      boolean registeredOnly,
      ClassLoader classLoader,
      int maxDepth) {
    this(registrations, setups, registeredOnly, classLoader, maxDepth, false);
  }

  private ObjectCodec(
      List<Registration> registrations,
      List<Consumer<Kryo>> setups,
      boolean registeredOnly,
      ClassLoader classLoader,
      int maxDepth,
      boolean acrossBuilds) {
    if (maxDepth < 1) {
      throw new IllegalArgumentException("muster.object-depth must be at least 1, not " + maxDepth);
    }
    this.registrations = List.copyOf(registrations);
    this.setups = List.copyOf(setups);
    this.registeredOnly = registeredOnly;
    this.classLoader = classLoader;
    this.maxDepth = maxDepth;
    this.acrossBuilds = acrossBuilds;
  }

  /**
   * Returns a codec for a job whose JVMs may run different builds. It writes a {@link CodeId} with
   * each lambda, anonymous class and local class, as {@link #writeStored} does.
   */
  public ObjectCodec acrossBuilds() {
    return new ObjectCodec(registrations, setups, registeredOnly, classLoader, maxDepth, true);
  }

  /**
   * Encodes a value.
   *
   * @throws IllegalArgumentException if part of it cannot travel, or it is too deep or too large
   */
  public byte[] encode(@Nullable Object value, Handles handles) {
    return encode(value, handles, false);
  }

  /** With {@code lenient}, an exception's field that cannot travel is written as null. */
  byte[] encode(@Nullable Object value, Handles handles, boolean lenient) {
    ValueOutput out = new ValueOutput();
    write(value, handles, lenient, false, out);
    return out.toBytes();
  }

  /**
   * Writes the bytes that {@link #encode} would return, in pieces of at most 64 KiB and with no
   * limit on their total. It neither flushes nor closes the stream, and what the stream throws
   * comes out as it is. A cyclic value is also copied once in memory, as a trial.
   *
   * @throws IllegalArgumentException if part of the value cannot travel, or it is too deep; what
   *     was written by then must be discarded, even if it is all of the value
   */
  public void write(@Nullable Object value, Handles handles, OutputStream stream)
      throws IOException {
    write(value, handles, false, stream);
  }

  /**
   * Decodes a copy of an encoded value, leaving the bytes as they are.
   *
   * @throws IllegalArgumentException if the bytes are not exactly one value that may travel
   */
  public @Nullable Object decode(byte[] bytes, Handles handles) {
    ValueInput in = new ValueInput(bytes);
    try {
      return read(in, handles);
    } catch (IllegalArgumentException e) {
      throw in.failure instanceof RuntimeException refusedHandle ? refusedHandle : e;
    }
  }

  /**
   * Decodes the value that ends with the stream or after {@code maxBytes}, whichever comes first.
   * It reads no further and leaves the stream open, and what the stream throws comes out as it is.
   *
   * @param maxBytes also limits what damaged bytes can allocate, so give the length if it is known
   * @throws IllegalArgumentException if the bytes are not exactly one value that may travel
   */
  public @Nullable Object read(InputStream stream, long maxBytes, Handles handles)
      throws IOException {
    return readStored(stream, maxBytes, handles, FORMAT);
  }

  /**
   * Does what {@link #write} does, for a state: a value that will take its original's place,
   * perhaps in a later build of the program.
   */
  public void writeStored(@Nullable Object value, Handles handles, OutputStream stream)
      throws IOException {
    write(value, handles, true, stream);
  }

  /** Does what {@link #read} does, for a value that was stored in that version of the format. */
  public @Nullable Object readStored(InputStream stream, long maxBytes, Handles handles, int format)
      throws IOException {
    ValueInput in = new ValueInput(stream, maxBytes);
    in.format = format;
    try {
      return read(in, handles);
    } finally {
      rethrow(in.failure);
    }
  }

  public ClassLoader classLoader() {
    return classLoader;
  }

  /** Lets {@link #load} find a class that is being sent. */
  void remember(Class<?> type) {
    if (sent.get(type.getName()) != type) {
      if (sent.size() >= MAX_SENT_CLASSES) {
        sent.clear();
      }
      sent.put(type.getName(), type);
    }
  }

  /** Returns whether a part of a value could travel alone. */
  boolean accepts(Object part, Handles handles) {
    ValueKryo kryo = borrow();
    kryo.probing = true;
    try {
      kryo.write(part, handles, new ValueOutput(OutputStream.nullOutputStream()));
    } catch (RuntimeException e) {
      // This throws again if memory ran out.
      Throwable unused = Refusals.causeOf(e, maxDepth);
      return false;
    }
    release(kryo);
    return true;
  }

  /** Finds a class without initializing it. */
  Class<?> load(String name) {
    try {
      return Class.forName(name, false, classLoader);
    } catch (ClassNotFoundException notTheProgramsClass) {
      Class<?> type = sent.get(name);
      try {
        return type != null ? type : Class.forName(name, false, getClass().getClassLoader());
      } catch (ClassNotFoundException e) {
        throw Refusals.missing(name, e);
      }
    }
  }

  private void write(@Nullable Object value, Handles handles, boolean stored, OutputStream stream)
      throws IOException {
    ValueOutput out = new ValueOutput(stream);
    try {
      write(value, handles, false, stored, out);
    } finally {
      // This comes first even if a serializer has wrapped or swallowed it.
      rethrow(out.failure);
    }
  }

  private void write(
      @Nullable Object value, Handles handles, boolean lenient, boolean stored, ValueOutput out) {
    try {
      ValueKryo kryo = borrow();
      kryo.names.identifiesCode = stored || acrossBuilds;
      kryo.stored = stored;
      kryo.lenient = lenient;
      kryo.write(value, handles, out);
      if (kryo.references.isCyclic()) {
        kryo.reset();
        ValueKryo reader = borrow();
        CycleCheck.verify(value, kryo, reader);
        release(reader);
      }
      release(kryo);
    } catch (RuntimeException | LinkageError | StackOverflowError e) {
      Throwable cause = Refusals.causeOf(e, maxDepth);
      if (cause instanceof IllegalArgumentException || cause instanceof IllegalStateException) {
        throw (RuntimeException) cause;
      }
      throw new IllegalArgumentException("Cannot encode the value: " + cause, cause);
    }
  }

  private @Nullable Object read(ValueInput in, Handles handles) {
    try {
      ValueKryo kryo = borrow();
      Object value = kryo.read(in, handles);
      release(kryo);
      return value;
    } catch (RuntimeException | LinkageError | StackOverflowError e) {
      Throwable cause = Refusals.causeOf(e, maxDepth);
      Object reason = cause instanceof IllegalArgumentException ? cause.getMessage() : cause;
      throw new IllegalArgumentException("Cannot decode the value: " + reason, cause);
    }
  }

  private static void rethrow(@Nullable Exception failure) throws IOException {
    if (failure instanceof IOException e) {
      throw e;
    } else if (failure != null) {
      throw (RuntimeException) failure;
    }
  }

  private ValueKryo borrow() {
    ValueKryo kryo = idle.poll();
    return kryo != null ? kryo : new ValueKryo(this);
  }

  /** An instance that threw is in no known state, and never comes here. */
  private void release(ValueKryo kryo) {
    boolean unused = kryo.clear() && idle.offer(kryo);
  }
}
