package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One of the JDK's views, such as a key set. If what it shows is in the value too, the writer sends
 * that and says which view of it this is, and the reader asks the copy for the same view. Otherwise
 * a snapshot travels.
 */
@SuppressWarnings("ReferenceEquality") // A map returns the same view each time.
final class ViewSerializer extends Serializer<Object> {
  // A snapshot begins with a flag, and so with 0 or 1.
  private static final int OWN_FORM = 2;
  private static final int SUBLIST = 3;
  private static final int KEYS = 4;
  private static final int VALUES = 5;
  private static final int ENTRIES = 6;

  private static final Pattern SUBLISTS =
      Pattern.compile(".*\\.(ArrayList|AbstractList|CopyOnWriteArrayList)\\$\\w*SubList");

  /** The serial forms of these hold the map that they show. */
  private static final Pattern SERIAL_VIEWS =
      Pattern.compile(".*\\.((TreeMap|ConcurrentSkipListMap)\\$\\w*SubMap|.*\\$KeySetView)");

  private final Serializer<Object> ownForm;
  private final Serializer<Object> snapshot;

  ViewSerializer(Serializer<Object> ownForm, Serializer<Object> snapshot) {
    this.ownForm = ownForm;
    this.snapshot = snapshot;
  }

  @Override
  public void write(Kryo base, Output out, Object view) {
    ValueKryo kryo = (ValueKryo) base;
    Object backing = kryo.views.attach(view);
    if (backing == null) {
      snapshot.write(kryo, out, view);
      return;
    }
    String name = view.getClass().getName();
    if (SUBLISTS.matcher(name).matches()) {
      int offset =
          offsetOf(view)
              - (SUBLISTS.matcher(backing.getClass().getName()).matches() ? offsetOf(backing) : 0);
      out.writeByte(SUBLIST);
      kryo.writePart(out, backing);
      out.writeVarInt(offset, true);
      out.writeVarInt(((List<?>) view).size(), true);
      return;
    }
    for (int kind = KEYS; backing instanceof Map<?, ?> map && kind <= ENTRIES; kind++) {
      if (Views.withoutLock(viewOf(map, kind)) == view) {
        out.writeByte(kind);
        kryo.writePart(out, backing);
        return;
      }
    }
    if (!(view instanceof Serializable && SERIAL_VIEWS.matcher(name).matches())) {
      throw kryo.refusal(Refusals.detached(view.getClass(), backing.getClass()));
    }
    out.writeByte(OWN_FORM);
    ownForm.write(kryo, out, view);
  }

  @Override
  public @Nullable Object read(Kryo base, Input in, Class<?> type) {
    ValueKryo kryo = (ValueKryo) base;
    int kind = in.readByte();
    if (kind < OWN_FORM) {
      in.setPosition(in.position() - 1);
      return snapshot.read(kryo, in, type);
    } else if (kind == OWN_FORM) {
      return ownForm.read(kryo, in, type);
    }
    Object backing = Objects.requireNonNull(kryo.readPart(in));
    if (kind != SUBLIST) {
      return Views.withoutLock(viewOf((Map<?, ?>) backing, kind));
    }
    int offset = in.readVarInt(true);
    List<?> view = ((List<?>) backing).subList(offset, offset + in.readVarInt(true));
    // This throws if the list was on a cycle, and was not whole yet.
    kryo.completions.add(
        () -> {
          int unused = view.size();
        });
    return Views.withoutLock(view);
  }

  private static int offsetOf(Object subList) {
    return (Integer) RawField.of(subList.getClass(), "offset").get(subList);
  }

  private static Collection<?> viewOf(Map<?, ?> map, int kind) {
    return kind == KEYS ? map.keySet() : kind == VALUES ? map.values() : map.entrySet();
  }
}
