package io.muster.runtime.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.esotericsoftware.kryo.io.Input;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads one value, on one thread. It allocates in proportion to the bytes it has read. */
final class Decoder {
  final Catalog catalog;

  /** A user's serializer may swap in a stream of its own for the values nested in its object. */
  Input in;

  int spareSlots = ContainerShape.MAX_SPARE_SLOTS;

  private final Handles handles;
  private final int maxDepth;
  private final List<Shape> named = new ArrayList<>();
  private int depth;
  private @Nullable KryoBridge kryo;
  private @Nullable RuntimeException refusedHandle;

  Decoder(Catalog catalog, Handles handles, int maxDepth, byte[] bytes) {
    this.catalog = catalog;
    this.handles = handles;
    this.maxDepth = maxDepth;
    this.in = new Input(bytes);
  }

  @Nullable Object decode() {
    try {
      Object value = read();
      if (in.position() != in.limit()) {
        throw new IllegalArgumentException((in.limit() - in.position()) + " bytes are left over");
      }
      if (kryo != null) {
        catalog.returnKryo(kryo);
      }
      return value;
    } catch (ReflectiveOperationException
        | RuntimeException
        | LinkageError
        | StackOverflowError e) {
      Throwable cause = Refusals.unwrap(e);
      if (refusedHandle != null) {
        throw refusedHandle;
      } else if (cause instanceof StackOverflowError) {
        throw Refusals.outOfStack(maxDepth);
      } else if (cause instanceof VirtualMachineError error) {
        throw error;
      }
      Object reason = cause instanceof IllegalArgumentException ? cause.getMessage() : cause;
      throw new IllegalArgumentException("Cannot decode the value: " + reason, cause);
    }
  }

  @Nullable Object read() throws ReflectiveOperationException {
    int tag = in.readVarInt(true);
    if (tag == Catalog.NULL) {
      return null;
    }
    if (depth++ == maxDepth) {
      throw Refusals.tooDeep(maxDepth);
    }
    Shape shape =
        switch (tag) {
          case Catalog.NAMED -> remember(catalog.named(new String(readBytes(), UTF_8)));
          case Catalog.LAMBDA -> remember(catalog.lambda(new String(readBytes(), UTF_8)));
          case Catalog.REPEAT -> named.get(in.readVarInt(true));
          default -> catalog.shapeOf(tag);
        };
    Object value = shape.read(this);
    depth--;
    return value;
  }

  <T> T read(Class<T> type) throws ReflectiveOperationException {
    return type.cast(Objects.requireNonNull(read(), "a required part is null"));
  }

  /** Grows as values arrive, since nested lengths could each claim all the remaining bytes. */
  Object[] readAll() throws ReflectiveOperationException {
    int length = readLength(1);
    Object[] values = new Object[Math.min(length, 128)];
    for (int i = 0; i < length; i++) {
      if (i == values.length) {
        values = Arrays.copyOf(values, (int) Math.min(length, 4L * i));
      }
      values[i] = read();
    }
    return values;
  }

  int readLength(int elementBytes) {
    int length = in.readVarInt(true);
    if (length < 0) {
      throw new IllegalArgumentException("a length is negative");
    }
    return in.validateArrayLength(length, elementBytes);
  }

  byte[] readBytes() {
    return in.readBytes(readLength(1));
  }

  String readString() {
    return Objects.requireNonNull(in.readString(), "a required text is null");
  }

  Class<?> readClass() {
    return catalog.load(readString());
  }

  Object resolve(Object token) {
    try {
      return handles.resolve(token);
    } catch (IllegalArgumentException | IllegalStateException e) {
      refusedHandle = e;
      throw e;
    }
  }

  KryoBridge kryo() {
    if (kryo == null) {
      kryo = catalog.borrowKryo();
      kryo.serve(this);
    }
    return kryo;
  }

  private Shape remember(Shape shape) {
    if (named.size() < Catalog.MAX_REPEATS) {
      named.add(shape);
    }
    return shape;
  }
}
