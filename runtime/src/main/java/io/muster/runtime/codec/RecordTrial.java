package io.muster.runtime.codec;

import com.esotericsoftware.kryo.util.IntArray;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Finds the records whose constructors would change their components again. The writer notes each
 * record that {@link RecordConstructors} cannot vouch for. When the value is written, it copies
 * those records once, as a receiver would, and compares each copy with its original. A constructor
 * so runs on copies alone, and what it changes in place is not the sender's.
 */
final class RecordTrial {
  private final ValueKryo kryo;

  /** At a writer the originals, and at a trial's reader the copies, each after its parts. */
  private List<Object> records = new ArrayList<>();

  private IntArray readIds = new IntArray(0);

  /** Whether the value has had its trial, so that writing it again needs none. */
  boolean passed;

  RecordTrial(ValueKryo kryo) {
    this.kryo = kryo;
  }

  void reset() {
    if (!records.isEmpty()) {
      records = new ArrayList<>();
      readIds = new IntArray(0);
    }
  }

  void noteWritten(Object record) {
    if (!kryo.probing && !passed) {
      records.add(record);
    }
  }

  void noteRead(int id, Object record) {
    if (kryo.probing) {
      records.add(record);
      readIds.add(id);
    }
  }

  void verify(@Nullable Object value) {
    if (records.isEmpty()) {
      return;
    }
    ValueKryo reader;
    try {
      reader = copy(records.toArray());
    } catch (RuntimeException notApartFromTheValue) {
      // A cycle or a view may need the rest of the value, or its order.
      try {
        reader = copy(value);
      } catch (RuntimeException e) {
        throw Refusals.notRebuilt(
            Refusals.causeOf(e, kryo.codec.maxDepth), kryo.references.isCyclic());
      }
    }
    compare(Objects.requireNonNull(kryo.spareInUse()).references.objects(), reader);
    passed = true;
  }

  private ValueKryo copy(@Nullable Object value) {
    Handles handles = new TrialHandles();
    TrialBytes bytes = new TrialBytes();
    ValueKryo writer = kryo.spare();
    writer.write(value, handles, new ValueOutput(bytes));
    ValueKryo reader = writer.spare();
    reader.read(bytes.toInput(), handles);
    return reader;
  }

  private void compare(List<@Nullable Object> originals, ValueKryo reader) {
    List<@Nullable Object> copies = reader.references.objects();
    Likeness likeness = Likeness.ofTrial(reader, () -> originalsOf(copies, originals));
    RecordTrial read = reader.records;
    // An outer record comes first, since its constructor may have changed an inner one's parts.

    for (int i = read.records.size() - 1; i >= 0; i--) {
      Object copy = read.records.get(i);
      Object original = originals.get(read.readIds.get(i));
      if (original == null || original.getClass() != copy.getClass()) {
        continue;
      }
      for (Field field : Likeness.copiedFields(copy.getClass())) {
        if (!likeness.test(SerialFields.get(field, copy), SerialFields.get(field, original))) {
          throw ValueKryo.refusal(
              Refusals.changedByConstructor(field),
              kryo.references.pathTo(kryo.references.idOf(original)));
        }
      }
    }
  }

  private static IdentityHashMap<Object, Object> originalsOf(
      List<@Nullable Object> copies, List<@Nullable Object> originals) {
    IdentityHashMap<Object, Object> byCopy = new IdentityHashMap<>();
    for (int id = 0; id < copies.size(); id++) {
      byCopy.put(copies.get(id), originals.get(id));
    }
    return byCopy;
  }
}
