package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads the <i>reference</i> that stands before each object of a value. It is a number
 * that says whether the object's body follows or came earlier, which is how shared objects stay
 * shared. Primitives, their wrappers and enum constants have no reference.
 *
 * <p>{@link ValueKryo} hands every object to this class, and the {@link ReferenceTable} numbers the
 * objects. Kryo's own format would not do, because a reference may also name a {@linkplain
 * Constants constant}, or an object in {@linkplain ValueFrames bytes that the reader skipped}.
 * Checkpoints hold these numbers, so they must never change.
 */
@SuppressWarnings({"rawtypes", "unchecked"}) // Kryo's own signatures are raw.
final class ReferenceFormat {
  /** The object's body follows. */
  private static final int NEW = 1;

  /** The name of a constant follows, and then the body. Version 1 has no such reference. */
  private static final int CONSTANT = 2;

  /** The object came earlier, inside a frame. Its number and its offset follow. */
  private static final int FRAMED = 3;

  /** A reference to any other earlier object is this plus the object's number. */
  private static final int EARLIER = 4;

  private static final int EARLIER_IN_VERSION_1 = 2;

  private final ValueKryo kryo;
  private final ReferenceTable references;
  private int depth;

  /** The number of the object being read, until {@link #bind} is given that object, or else -1. */
  private int unbound = -1;

  ReferenceFormat(ValueKryo kryo, ReferenceTable references) {
    this.kryo = kryo;
    this.references = references;
  }

  void reset() {
    depth = 0;
    unbound = -1;
  }

  /** Returns how many objects have been begun and not yet finished. */
  int depth() {
    return depth;
  }

  /** Records the object that a serializer has just made, so that its parts can refer back to it. */
  void bind(Object value) {
    if (unbound >= 0) {
      references.setReadObject(unbound, value);
      unbound = -1;
    }
  }

  /** Writes a reference to the value, and then its body unless an earlier reference had that. */
  void write(Output out, @Nullable Object value, Serializer serializer, boolean mayBeNull) {
    depth++;
    try {
      if (value == null) {
        out.writeByte(Kryo.NULL);
      } else if (!references.useReferences(value.getClass())) {
        if (mayBeNull) {
          out.writeByte(NEW);
        }
        serializer.write(kryo, out, value);
      } else if (writeReference(out, value, serializer)) {
        serializer.write(kryo, out, value);
      }
    } finally {
      depth--;
    }
  }

  /** Returns whether the object is new, so that its body must follow. */
  private boolean writeReference(Output out, Object value, Serializer serializer) {
    int id = references.getWrittenId(value);
    if (id < 0) {
      kryo.frames.noteStart(references.addWrittenObject(value), out, value, serializer);
      String constant = kryo.constants.nameOf(value, kryo.kindOf(value.getClass()));
      out.writeByte(constant == null ? NEW : CONSTANT);
      if (constant != null) {
        out.writeString(constant);
      }
      return true;
    }
    long offset = 0;
    if (kryo.frames.begun && references.isOpen(id)) {
      kryo.frames.noteCycle(id);
    } else if (kryo.frames.begun) {
      offset = kryo.frames.offsetOf(id, value, serializer);
    }
    out.writeVarInt(offset == 0 ? id + EARLIER : FRAMED, true);
    if (offset != 0) {
      out.writeVarInt(id, true);
      out.writeVarLong(offset, true);
    }
    return false;
  }

  /** Reads what {@link #write} wrote. */
  @Nullable Object read(Input in, Class type, Serializer serializer, boolean mayBeNull) {
    int outer = unbound;
    unbound = -1;
    depth++;
    try {
      boolean numbered = references.useReferences(type);
      int kind = numbered || mayBeNull ? in.readVarInt(true) : NEW;
      if (kind == Kryo.NULL && mayBeNull) {
        return null;
      } else if (!numbered) {
        return serializer.read(kryo, in, type);
      } else if (kind != NEW && (kind != CONSTANT || kryo.readsVersion1())) {
        return readEarlier(in, kind, type, serializer);
      } else if (kryo.frames.begun && references.isNextRead()) {
        return kryo.frames.pass(in, type);
      }
      String constant = kind == CONSTANT ? in.readString() : null;
      int id = references.nextReadId(type);
      unbound = id;
      Object value = serializer.read(kryo, in, type);
      references.setReadObject(id, value);
      return constant == null || value == null
          ? value
          : kryo.constants.resolve(constant, id, value);
    } finally {
      depth--;
      unbound = outer;
    }
  }

  private @Nullable Object readEarlier(Input in, int kind, Class type, Serializer serializer) {
    if (kryo.readsVersion1()) {
      return references.getReadObject(type, kind - EARLIER_IN_VERSION_1);
    }
    int id = kind == FRAMED ? in.readVarInt(true) : kind - EARLIER;
    long offset = kind == FRAMED ? in.readVarLong(true) : 0;
    if (kryo.frames.begun) {
      kryo.frames.recover(id, offset, type, serializer);
    }
    return references.getReadObject(type, id);
  }
}
