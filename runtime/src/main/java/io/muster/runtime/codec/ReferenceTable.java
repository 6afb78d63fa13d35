package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.ReferenceResolver;
import com.esotericsoftware.kryo.util.IdentityObjectIntMap;
import com.esotericsoftware.kryo.util.IntArray;
import com.esotericsoftware.kryo.util.Util;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The objects of one value, numbered in the order in which they begin. {@link ReferenceFormat} asks
 * here about every object, so this is also where depth is limited and cycles are seen.
 */
@SuppressWarnings({"rawtypes", "ReferenceEquality", "NullAway.Init"}) // Kryo calls setKryo first.
final class ReferenceTable implements ReferenceResolver {
  /** Larger tables are dropped rather than cleared. */
  private static final int MAX_KEPT = 64;

  private static final int MAX_PLANNED = 1 << 18;

  private final int maxDepth;
  private Kryo kryo;
  private List<@Nullable Object> objects = new ArrayList<>();
  private IdentityObjectIntMap<Object> ids = new IdentityObjectIntMap<>(8);
  private IntArray depths = new IntArray();
  private BitSet shared = new BitSet();

  /** At each depth below Kryo's present one, the number of the object that is under way. */
  private final IntArray open = new IntArray();

  /** A large value is mostly as large as the last one, and growing the table costs the most. */
  private int lastLargeSize;

  private boolean cyclic;
  int uncountedLevels;

  /**
   * The number of the next object. It goes back only while {@link ValueFrames} reads skipped bytes.
   */
  int nextId;

  ReferenceTable(int maxDepth) {
    this.maxDepth = maxDepth;
  }

  /** Returns whether an object has been reached again from inside itself, so far. */
  boolean isCyclic() {
    return cyclic;
  }

  /** Returns whether the reader has met a second reference to the object. */
  boolean isShared(int id) {
    return shared.get(id);
  }

  boolean isOpen(int id) {
    int depth = depths.get(id);
    return depth < kryo.getDepth() && open.get(depth) == id;
  }

  List<@Nullable Object> objects() {
    return objects;
  }

  /** Returns the objects from the root to the present one, but none that does not exist yet. */
  List<Object> path() {
    List<Object> path = new ArrayList<>();
    for (int depth = 0; depth < open.size && depth <= kryo.getDepth(); depth++) {
      Object object = open.get(depth) < 0 ? null : objects.get(open.get(depth));
      if (object != null) {
        path.add(object);
      }
    }
    return path;
  }

  /** Returns the objects from the root to one that has been written. */
  List<Object> pathTo(int last) {
    List<Object> path = new ArrayList<>();
    for (int id = last, below = Integer.MAX_VALUE; id >= 0; id--) {
      if (depths.get(id) < below) {
        below = depths.get(id);
        path.add(objects.get(id));
      }
    }
    Collections.reverse(path);
    return path;
  }

  /** Returns the object's number, or -1. */
  int idOf(@Nullable Object object) {
    return object == null ? -1 : ids.get(object, -1);
  }

  /** Sets the number that later references to the object use. With -1, the next is a new copy. */
  void renumber(@Nullable Object object, int id) {
    if (object != null && id < 0) {
      ids.remove(object, -1);
    } else if (object != null) {
      ids.put(object, id);
    }
  }

  /** Puts the result of {@code readResolve} in the place of an object that nothing holds yet. */
  void replace(int id, @Nullable Object resolved) {
    Object read = objects.set(id, resolved);
    if (read != resolved && read != null && shared.get(id)) {
      throw new IllegalArgumentException(
          "a " + read.getClass().getName() + " is reached again before its readResolve has run");
    }
  }

  /** Gives the next numbers to a frame's objects, other than those that have been read. */
  void skip(int count, ValueFrames.Skipped frame) {
    for (int end = nextId + count; nextId < end; nextId++) {
      if (nextId == objects.size()) {
        objects.add(frame);
        depths.add(Integer.MAX_VALUE);
      } else if (objects.get(nextId) instanceof ValueFrames.Skipped) {
        objects.set(nextId, frame);
      }
    }
  }

  /** Returns whether the next object has been read before, out of its turn. */
  boolean isNextRead() {
    return nextId < objects.size() && !(objects.get(nextId) instanceof ValueFrames.Skipped);
  }

  /** Notes that no object is under way at the present depth. */
  void leaveLevel() {
    setOpen(-1);
  }

  @Override
  public void setKryo(Kryo kryo) {
    this.kryo = kryo;
  }

  @Override
  public boolean useReferences(Class type) {
    if (kryo.getDepth() - uncountedLevels > maxDepth) {
      throw Refusals.tooDeep(maxDepth);
    }
    return !type.isPrimitive() && !Util.isWrapperClass(type) && !Enum.class.isAssignableFrom(type);
  }

  @Override
  public int getWrittenId(Object object) {
    int id = idOf(object);
    cyclic |= id >= 0 && isOpen(id);
    return id;
  }

  @Override
  public int addWrittenObject(Object object) {
    if (nextId == MAX_KEPT && lastLargeSize > 0) {
      ids.ensureCapacity(Math.min(lastLargeSize, MAX_PLANNED));
    }
    ids.put(object, nextId);
    return begin(object);
  }

  @Override
  public int nextReadId(Class type) {
    return begin(null);
  }

  @Override
  public void setReadObject(int id, @Nullable Object object) {
    objects.set(id, object);
  }

  @Override
  public @Nullable Object getReadObject(Class type, int id) {
    Object object = objects.get(id);
    if (object == null && isOpen(id)) {
      throw new IllegalArgumentException(
          "a " + type.getName() + " is reached again from the parts that it is built from");
    }
    shared.set(id);
    cyclic |= isOpen(id);
    return object;
  }

  @Override
  public void reset() {
    if (objects.size() > MAX_KEPT) {
      lastLargeSize = ids.isEmpty() ? lastLargeSize : objects.size();
      objects = new ArrayList<>();
      ids = new IdentityObjectIntMap<>(8);
      depths = new IntArray();
      shared = new BitSet();
    } else if (!ids.isEmpty()) {
      ids.clear();
    }
    objects.clear();
    depths.clear();
    shared.clear();
    open.clear();
    cyclic = false;
    uncountedLevels = 0;
    nextId = 0;
  }

  private int begin(@Nullable Object object) {
    setOpen(nextId);
    if (nextId == objects.size()) {
      depths.add(kryo.getDepth());
      objects.add(object);
    } else {
      depths.set(nextId, kryo.getDepth());
      objects.set(nextId, object);
    }
    return nextId++;
  }

  private void setOpen(int id) {
    int depth = kryo.getDepth();
    while (open.size <= depth) {
      open.add(-1);
    }
    open.set(depth, id);
  }
}
