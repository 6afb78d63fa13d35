package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Registration;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.util.IdentityObjectIntMap;
import com.esotericsoftware.kryo.util.IntMap;
import com.esotericsoftware.kryo.util.Util;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Lets a reader skip the value of an added field without loading any of its classes. The writer
 * puts such a value in a <i>frame</i>: its length, its bytes, and then the number of its objects
 * and the classes that it was the first to use.
 *
 * <p>A later part of the value may refer to an object inside a frame, so a reader keeps the bytes
 * that it skips. The reference carries the object's offset, and the reader then reads that object
 * alone. An object on a cycle, or in a stream of a user's serializer, has no offset. For it the
 * reader reads the whole frame, and refuses the value if it lacks one of the frame's classes.
 *
 * <p>From a value's first frame on, this class numbers the value's classes, since {@link
 * ClassNames} expects to read a class's first use before any other.
 */
final class ValueFrames {
  /** Stands in the {@link ReferenceTable} for each object of a frame until that object is read. */
  record Skipped(int firstId, @Nullable ValueInput bytes) {}

  /** Where an object that was read alone ends, and the number of the object after it. */
  private record Extent(long end, int nextId) {}

  private static final int KNOWN_CLASS = 1;
  private static final int NEW_CLASS = 2;
  private static final long[] NO_OFFSETS = {};

  private final ValueKryo kryo;

  /** Whether the value has had a frame. */
  boolean begun;

  private final IdentityObjectIntMap<Class<?>> classIds = new IdentityObjectIntMap<>(2);
  private final List<byte[]> writtenClasses = new ArrayList<>();
  private long[] offsets = NO_OFFSETS;
  private int openFrames;

  /** The highest number of an object on which a cycle has closed within the present frame. */
  private int highestCycle = -1;

  /** Holds what {@link ClassNames} wrote for a class, until its first use makes it a class. */
  private final IntMap<Object> readClasses = new IntMap<>(2);

  private final IntMap<Extent> extents = new IntMap<>(2);

  ValueFrames(ValueKryo kryo) {
    this.kryo = kryo;
  }

  void reset() {
    if (begun) {
      begun = false;
      classIds.clear(32);
      writtenClasses.clear();
      offsets = NO_OFFSETS;
      openFrames = 0;
      readClasses.clear(32);
      extents.clear(32);
    }
    highestCycle = -1;
  }

  void write(Output out, @Nullable Object value) {
    boolean framed =
        !(value == null || value instanceof String || Util.isWrapperClass(value.getClass()));
    out.writeBoolean(framed);
    if (!framed) {
      kryo.writeClassAndObject(out, value);
      return;
    }
    begun = true;
    int firstId = kryo.references.nextId;
    int firstClass = writtenClasses.size();
    int outerCycle = highestCycle;
    highestCycle = -1;
    ValueOutput frame = out instanceof ValueOutput whole ? whole : ValueOutput.copying();
    ValueOutput.Mark length = frame.beginLength();
    openFrames++;
    kryo.writeClassAndObject(frame, value);
    openFrames--;
    frame.endLength(length);
    if (!frame.equals(out)) {
      out.writeBytes(frame.toBytes());
    }
    if (highestCycle >= firstId && firstId < offsets.length) {
      Arrays.fill(offsets, firstId, Math.min(offsets.length, kryo.references.nextId), 0);
    }
    highestCycle = Math.max(highestCycle, outerCycle);
    out.writeVarInt(kryo.references.nextId - firstId, true);
    out.writeVarInt(writtenClasses.size() - firstClass, true);
    for (int id = firstClass; id < writtenClasses.size(); id++) {
      writeDefinition(out, id);
    }
  }

  @Nullable Object read(Input in) {
    if (!in.readBoolean()) {
      return kryo.readClassAndObject(in);
    }
    begun = true;
    long unusedLength = ValueInput.readFrameLength(in);
    Object value = kryo.readClassAndObject(in);
    int unusedCount = readTrailer(in);
    return value;
  }

  void skip(Input in) {
    if (!in.readBoolean()) {
      kryo.readClassAndObject(in);
      return;
    }
    begun = true;
    long length = ValueInput.readFrameLength(in);
    Skipped frame =
        new Skipped(kryo.references.nextId, Objects.requireNonNull(kryo.input).keep(in, length));
    int count = readTrailer(in);
    kryo.references.skip(Objects.checkIndex(count, (int) Math.min(length, 1 << 30) + 1), frame);
  }

  /** Notes where the object with this number begins, if a reader may have to come back to it. */
  void noteStart(int id, Output out, Object value, Serializer<?> serializer) {
    if (openFrames > 0 && out.equals(kryo.output) && isUsual(value, serializer)) {
      if (id >= offsets.length) {
        offsets = Arrays.copyOf(offsets, Math.max(16, 2 * id));
      }
      offsets[id] = ((ValueOutput) out).offset();
    }
  }

  void noteCycle(int id) {
    highestCycle = Math.max(highestCycle, id);
  }

  /** Returns the offset that a reference to the object carries, or 0 for none. */
  long offsetOf(int id, Object value, Serializer<?> serializer) {
    return id < offsets.length && offsets[id] != 0 && isUsual(value, serializer) ? offsets[id] : 0;
  }

  /** Reads the object with this number now, if it was skipped. */
  void recover(int id, long offset, Class<?> type, Serializer<?> serializer) {
    ReferenceTable references = kryo.references;
    for (Skipped done = null; references.objects().get(id) instanceof Skipped frame; done = frame) {
      if (frame.bytes() == null || (done != null && frame.firstId() <= done.firstId())) {
        throw Refusals.skipped(type, "it cannot be read apart from the rest");
      }
      int resumeAt = references.nextId;
      try {
        references.leaveLevel();
        references.uncountedLevels++;
        if (offset != 0) {
          references.nextId = id;
          ValueInput in = frame.bytes().from(offset);
          kryo.referenceFormat.read(in, type, serializer, false);
          extents.put(id, new Extent(in.total(), references.nextId));
        } else {
          references.nextId = frame.firstId();
          kryo.readClassAndObject(frame.bytes().from(frame.bytes().total()));
        }
        references.uncountedLevels--;
      } catch (IllegalArgumentException e) {
        throw (IllegalArgumentException) Refusals.skipped(type, e.getMessage()).initCause(e);
      }
      references.nextId = resumeAt;
    }
  }

  /** Moves past an object that {@link #recover} has read before, and returns it. */
  @Nullable Object pass(Input in, Class<?> type) {
    int id = kryo.references.nextId;
    Extent extent = extents.get(id);
    if (extent == null) {
      throw new IllegalArgumentException("a " + type.getName() + " is on a cycle");
    }
    in.skip(Math.max(0, extent.end() - in.total()));
    kryo.references.nextId = extent.nextId();
    return kryo.references.objects().get(id);
  }

  void writeClass(Output out, Class<?> type) {
    int id = classIds.get(type, -1);
    if (id >= 0) {
      out.writeByte(KNOWN_CLASS);
      out.writeVarInt(id, true);
      return;
    }
    Output definition = new Output(64, -1);
    kryo.names.writeClass(definition, type);
    classIds.put(type, writtenClasses.size());
    writtenClasses.add(definition.toBytes());
    out.writeByte(NEW_CLASS);
    writeDefinition(out, writtenClasses.size() - 1);
  }

  @Nullable Registration readClass(Input in) {
    int tag = in.readByte();
    if (tag == 0) {
      return null;
    }
    int id = tag == NEW_CLASS ? readDefinition(in) : in.readVarInt(true);
    Object known = readClasses.get(id);
    if (known instanceof byte[] definition) {
      known = kryo.names.readClass(new ValueInput(definition));
      readClasses.put(id, known);
    }
    return (Registration) Objects.requireNonNull(known, "a class is used before it is named");
  }

  private void writeDefinition(Output out, int id) {
    out.writeVarInt(id, true);
    out.writeVarInt(writtenClasses.get(id).length, true);
    out.writeBytes(writtenClasses.get(id));
  }

  private int readDefinition(Input in) {
    int id = in.readVarInt(true);
    byte[] definition = in.readBytes(ValueInput.readLength(in, 1));
    if (!readClasses.containsKey(id)) {
      readClasses.put(id, definition);
    }
    return id;
  }

  /** Returns the number of the frame's objects. */
  private int readTrailer(Input in) {
    int objects = in.readVarInt(true);
    for (int classes = ValueInput.readLength(in, 2); classes > 0; classes--) {
      int unused = readDefinition(in);
    }
    return objects;
  }

  private boolean isUsual(Object value, Serializer<?> serializer) {
    return serializer.equals(kryo.getSerializer(value.getClass()));
  }
}
