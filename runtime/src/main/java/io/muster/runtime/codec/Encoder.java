package io.muster.runtime.codec;

import com.esotericsoftware.kryo.io.Output;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes one value, on one thread. */
final class Encoder {
  final Catalog catalog;
  final Handles handles;

  /** A user's serializer may swap in a stream of its own for the values nested in its object. */
  Output out = new Output(384, -1);

  int spareSlots = ContainerShape.MAX_SPARE_SLOTS;

  private final int maxDepth;
  private final List<Catalog.Form> named = new ArrayList<>();
  private Object[] path = new Object[8];
  private int depth;
  private @Nullable KryoBridge kryo;

  Encoder(Catalog catalog, Handles handles, int maxDepth) {
    this.catalog = catalog;
    this.handles = handles;
    this.maxDepth = maxDepth;
  }

  byte[] encode(@Nullable Object value) {
    try {
      write(value);
    } catch (ReflectiveOperationException | RuntimeException | StackOverflowError e) {
      Throwable cause = Refusals.unwrap(e);
      if (cause instanceof StackOverflowError) {
        throw Refusals.outOfStack(maxDepth);
      } else if (cause instanceof IllegalArgumentException
          || cause instanceof IllegalStateException) {
        throw (RuntimeException) cause;
      } else if (cause instanceof VirtualMachineError error) {
        throw error;
      }
      throw new IllegalArgumentException("Cannot encode the value: " + cause, cause);
    }
    if (kryo != null) {
      catalog.returnKryo(kryo);
    }
    return out.toBytes();
  }

  void write(@Nullable Object value) throws ReflectiveOperationException {
    if (value == null) {
      out.writeVarInt(Catalog.NULL, true);
      return;
    }
    Catalog.Form form = catalog.formOf(value);
    enter(value);
    writeTag(form);
    form.shape().write(this, value);
    depth--;
  }

  void writeAll(Object[] values) throws ReflectiveOperationException {
    out.writeVarInt(values.length, true);
    for (Object value : values) {
      write(value);
    }
  }

  void writeBytes(byte[] bytes) {
    out.writeVarInt(bytes.length, true);
    out.writeBytes(bytes);
  }

  void writeClass(Class<?> type) {
    out.writeString(catalog.nameOf(type));
  }

  KryoBridge kryo() {
    if (kryo == null) {
      kryo = catalog.borrowKryo();
      kryo.serve(this);
    }
    return kryo;
  }

  @SuppressWarnings("ReferenceEquality") // A cycle is a matter of identity.
  private void enter(Object value) {
    if (depth == maxDepth) {
      throw Refusals.tooDeep(maxDepth);
    }
    // Floyd's test stops a cycle within two laps, before its payload is written maxDepth times.
    if (depth > 0 && path[depth / 2] == value) {
      throw Refusals.cyclic(value);
    }
    if (depth == path.length) {
      path = Arrays.copyOf(path, 2 * depth);
    }
    path[depth++] = value;
  }

  @SuppressWarnings("ReferenceEquality") // Forms are cached; a miss only repeats the name.
  private void writeTag(Catalog.Form form) {
    if (form.name().length == 0) {
      out.writeVarInt(form.tag(), true);
      return;
    }
    for (int i = 0; i < named.size(); i++) {
      if (named.get(i) == form) {
        out.writeVarInt(Catalog.REPEAT, true);
        out.writeVarInt(i, true);
        return;
      }
    }
    out.writeVarInt(form.tag(), true);
    writeBytes(form.name());
    if (named.size() < Catalog.MAX_REPEATS) {
      named.add(form);
    }
  }
}
