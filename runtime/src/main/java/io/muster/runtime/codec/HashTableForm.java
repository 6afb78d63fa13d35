package io.muster.runtime.codec;

import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The entries of a hash map or set, with its number of buckets. The JDK's own {@code readObject}
 * picks another number, and so another order of iteration.
 *
 * <p>The same buckets give the same order only if each key's copy has its original's hash code, and
 * no bucket is a tree. The reader of a plain {@code HashMap} or {@code HashSet} checks both, and
 * otherwise makes a linked table. A table that its own entries refer to must exist before they can
 * be checked, so the writer says which kind to begin with.
 */
final class HashTableForm {
  /** A bucket becomes a tree when it gets this many keys, and then has an order of its own. */
  private static final int TREE_KEYS = 9;

  /**
   * The writer adds a byte of padding for this many buckets. So a table's size is bounded by the
   * length of the value, and damaged bytes cannot ask for a huge one.
   */
  private static final int BUCKETS_PER_BYTE = 8;

  /** A table with fewer buckets grows instead of making a tree. */
  private static final int MIN_TREE_BUCKETS = 64;

  private static final RawField SET_MAP = RawField.of(HashSet.class, "map");
  private static final RawField PROPERTIES_MAP = RawField.of(Properties.class, "map");
  private static final RawField TABLE = RawField.of(HashMap.class, "table");
  private static final RawField THRESHOLD = RawField.of(HashMap.class, "threshold");
  private static final RawField CONCURRENT_TABLE = RawField.of(ConcurrentHashMap.class, "table");
  private static final RawField CONCURRENT_THRESHOLD =
      RawField.of(ConcurrentHashMap.class, "sizeCtl");

  /**
   * A table as it was written.
   *
   * @param threshold the size above which it grows, or -1 if that follows from its buckets
   */
  private record Entries(
      int buckets,
      float loadFactor,
      int threshold,
      List<@Nullable Object> keys,
      List<@Nullable Object> values) {}

  /** An empty table, while its entries are being read. */
  private record Begun(
      Object table, int id, boolean linked, int checksum, int size, Entries entries) {
    void add(@Nullable Object key, @Nullable Object value) {
      entries.keys().add(key);
      entries.values().add(value);
    }
  }

  /** The class whose serial form this replaces. */
  final Class<?> root;

  private final Class<?> type;
  private final boolean concurrent;
  private final @Nullable RawField loadFactor;
  private final MethodHandle writeObject;
  private final Constructor<?> constructor;

  /** The JDK's own {@code put} or {@code add}, whatever a subclass makes of it. */
  private final MethodHandle insert;

  private HashTableForm(Class<?> type, Class<?> heir, Class<?> jdk, Class<?> root)
      throws ReflectiveOperationException {
    this.type = type;
    this.root = root;
    concurrent = jdk == ConcurrentHashMap.class || jdk == Properties.class;
    loadFactor = concurrent || root == HashSet.class ? null : RawField.of(root, "loadFactor");
    writeObject = Objects.requireNonNull(SerialMethods.find("writeObject", root));
    constructor =
        SerialMethods.constructorOf(
            type,
            concurrent
                ? jdk.getConstructor(int.class)
                : jdk.getConstructor(int.class, float.class));
    Method method =
        root == HashSet.class
            ? jdk.getMethod("add", Object.class)
            : jdk.getMethod("put", Object.class, Object.class);
    MethodHandle handle =
        heir == jdk
            ? MethodHandles.publicLookup().unreflect(method)
            : MethodHandles.privateLookupIn(heir, MethodHandles.lookup())
                .unreflectSpecial(method, heir);
    handle = root == HashSet.class ? MethodHandles.dropArguments(handle, 2, Object.class) : handle;
    insert = handle.asType(MethodType.genericMethodType(3));
  }

  /** Returns null unless the class is a hash table that can be filled from outside. */
  static @Nullable HashTableForm of(Class<?> type) {
    Class<?> heir = type;
    Class<?> jdk = type;
    for (; !JdkClasses.contains(jdk); jdk = jdk.getSuperclass()) {
      heir = jdk;
    }
    boolean linked = jdk == LinkedHashMap.class || jdk == LinkedHashSet.class;
    Class<?> root = linked || jdk == Properties.class ? jdk.getSuperclass() : jdk;
    // A linked map's subclass may evict on a put, and its order does not depend on the table.
    if (!List.of(HashMap.class, HashSet.class, Hashtable.class, ConcurrentHashMap.class)
            .contains(root)
        || (jdk == LinkedHashMap.class && type != jdk)
        || (type != jdk && JdkClasses.isClosed(heir))) {
      return null;
    }
    try {
      return new HashTableForm(type, heir, jdk, root);
    } catch (ReflectiveOperationException e) {
      throw new KryoException(e);
    }
  }

  static int bucketsOf(ConcurrentHashMap<?, ?> map) {
    // Before its first entry, a map keeps the size of its table where its threshold will be.
    int planned = (Integer) CONCURRENT_THRESHOLD.get(map);
    return CONCURRENT_TABLE.get(map) instanceof Object[] table
        ? table.length
        : planned > 0 ? planned : 16;
  }

  /** Returns the map that holds the entries. */
  private static Object coreOf(Object table) {
    return table instanceof HashSet
        ? SET_MAP.get(table)
        : table instanceof Properties ? PROPERTIES_MAP.get(table) : table;
  }

  void write(ValueKryo kryo, Output out, Object table) {
    try {
      writeEntries(kryo, out, table);
    } catch (IOException e) {
      throw kryo.refusalOfForm(type, e);
    }
  }

  private void writeEntries(ValueKryo kryo, Output out, Object table) throws IOException {
    TableContents contents = new TableContents(root != HashSet.class);
    if (concurrent) {
      contents.buckets = bucketsOf((ConcurrentHashMap<?, ?>) coreOf(table));
      ((Map<?, ?>) table)
          .forEach(
              (key, value) -> {
                contents.keys.add(key);
                contents.values.add(value);
              });
    } else {
      // A Hashtable writes its entries backwards, which is the order that rebuilds its buckets.
      SerialMethods.call(writeObject, table, contents);
      if (loadFactor != null) {
        contents.loadFactor = (Float) loadFactor.get(table);
      }
    }
    // No order of insertions gives a plain table's trees their order again, so the copy is linked.
    boolean plain = isPlain();
    boolean ordered = table instanceof LinkedHashMap || table instanceof LinkedHashSet;
    boolean hasTrees =
        (concurrent || (root != Hashtable.class && !ordered)) && orderTrees(contents);
    if (hasTrees && !plain && !concurrent) {
      throw kryo.refusal(Refusals.crowded(type));
    }
    boolean stable = !plain || HashKeys.areStable(contents.keys);
    out.writeBoolean(plain && (hasTrees || !stable));
    out.writeVarInt(contents.buckets, true);
    out.writeBytes(new byte[contents.buckets / BUCKETS_PER_BYTE]);
    out.writeFloat(contents.loadFactor);
    out.writeVarInt(contents.keys.size(), true);
    boolean hasThreshold = coreOf(table) instanceof HashMap<?, ?> map && TABLE.get(map) != null;
    out.writeVarInt(hasThreshold ? (Integer) THRESHOLD.get(coreOf(table)) + 1 : 0, true);
    if (plain && (hasTrees || !stable)) {
      out.writeInt(HashKeys.checksum(contents.keys));
    }
    for (int i = 0; i < contents.keys.size(); i++) {
      kryo.writeClassAndObject(out, contents.keys.get(i));
      if (contents.map) {
        kryo.writeClassAndObject(out, contents.values.get(i));
      }
    }
  }

  /**
   * Reads a table. It is on the stack once for each level of nesting, so it keeps its frame small.
   */
  Object read(ValueKryo kryo, Input in) {
    Begun begun = begin(kryo, in);
    for (int i = begun.size(); i > 0; i--) {
      begun.add(
          kryo.readClassAndObject(in), root == HashSet.class ? null : kryo.readClassAndObject(in));
    }
    return finish(kryo, begun);
  }

  private Begun begin(ValueKryo kryo, Input in) {
    boolean linked = in.readBoolean();
    int buckets = in.readVarInt(true);
    in.skip(in.validateArrayLength(buckets / BUCKETS_PER_BYTE));
    float loadFactor = in.readFloat();
    int size = ValueInput.readLength(in, 1);
    if (size / 2.0 > buckets * (double) loadFactor + 1) {
      // Every insertion would double the table.
      loadFactor = 0.75f;
    }
    int threshold = kryo.readsVersion1() ? -1 : in.readVarInt(true) - 1;
    int checksum = isPlain() && !kryo.readsVersion1() && linked ? in.readInt() : 0;
    int room = in.clampSize(size);
    Entries entries =
        new Entries(buckets, loadFactor, threshold, new ArrayList<>(room), new ArrayList<>(room));
    int id = kryo.idBeingRead();
    Object table = create(entries, linked);
    kryo.reference(table);
    return new Begun(table, id, linked, checksum, size, entries);
  }

  private Object finish(ValueKryo kryo, Begun begun) {
    Object table = begun.table();
    Entries entries = begun.entries();
    boolean linked = begun.linked();
    boolean mayChange = isPlain() && !kryo.readsVersion1() && !kryo.references.isShared(begun.id());
    boolean cyclic = kryo.references.isCyclic();
    if (mayChange && linked && hasChecksum(entries, begun.checksum())) {
      table = create(entries, false);
      linked = false;
    } else if (!linked && cyclic) {
      // Its keys will have their hash codes once they are whole.
      mayChange = false;
    }
    boolean filled = fill(table, entries, cyclic);
    if (mayChange && !linked && !(filled && isInOrder(table, entries))) {
      table = create(entries, true);
      filled = fill(table, entries, cyclic);
    }
    kryo.references.setReadObject(begun.id(), table);
    if (cyclic) {
      fillAgainLater(kryo, table, entries, filled);
    }
    if (concurrent) {
      KeyCheck.ofSize(kryo, coreOf(table), entries.keys().size());
    }
    return table;
  }

  private boolean isPlain() {
    return type == HashMap.class || type == HashSet.class;
  }

  private Object create(Entries entries, boolean linked) {
    int buckets = entries.buckets();
    if (linked) {
      return type.cast(
          root == HashSet.class
              ? new LinkedHashSet<>(buckets, entries.loadFactor())
              : new LinkedHashMap<>(buckets, entries.loadFactor()));
    }
    // A concurrent map takes a number of entries, and half its buckets gives it the same table.
    return concurrent
        ? SerialMethods.construct(constructor, buckets / 2)
        : SerialMethods.construct(constructor, buckets, entries.loadFactor());
  }

  /** A key on a cycle may not be whole yet, and then it has the wrong hash code or none. */
  private void fillAgainLater(ValueKryo kryo, Object table, Entries entries, boolean filled) {
    kryo.completions.add(
        () -> {
          Set<?> keys = keysOf(table);
          if (!filled || !keys.containsAll(new ArrayList<>(keys))) {
            keys.clear();
            fill(table, entries);
          }
        });
  }

  private static Set<?> keysOf(Object table) {
    return table instanceof Map<?, ?> map ? map.keySet() : (Set<?>) table;
  }

  private static boolean hasChecksum(Entries entries, int checksum) {
    try {
      return HashKeys.checksum(entries.keys()) == checksum;
    } catch (RuntimeException keyIsNotWhole) {
      return false;
    }
  }

  @SuppressWarnings("ReferenceEquality") // They are the very same keys.
  private static boolean isInOrder(Object table, Entries entries) {
    int index = 0;
    for (Object key : keysOf(table)) {
      if (key != entries.keys().get(index++)) {
        return false;
      }
    }
    return true;
  }

  /**
   * Returns whether any bucket is a tree. For a concurrent map, it also reorders the keys of such a
   * bucket, so that inserting them gives the same order of iteration again.
   */
  private boolean orderTrees(TableContents contents) {
    boolean found = false;
    int size = contents.keys.size();
    for (int start = 0, end; start + TREE_KEYS <= size; start = end) {
      int bucket = contents.bucketOf(start);
      end = start + 1;
      while (end < size && contents.bucketOf(end) == bucket) {
        end++;
      }
      found |= end - start >= TREE_KEYS;
      if (concurrent && end - start > TREE_KEYS && contents.buckets >= MIN_TREE_BUCKETS) {
        // Such a tree iterates over its later keys, newest first, and then over those that it began
        // with.
        for (List<?> column : List.of(contents.keys, contents.values)) {
          Collections.reverse(column.subList(start, end - TREE_KEYS));
          Collections.rotate(column.subList(start, end), TREE_KEYS);
        }
      }
    }
    return found;
  }

  /** Returns false if a key threw, which only one on a cycle may. */
  private boolean fill(Object table, Entries entries, boolean cyclic) {
    try {
      fill(table, entries);
      return true;
    } catch (RuntimeException keyIsNotWhole) {
      if (!cyclic) {
        throw keyIsNotWhole;
      }
      return false;
    }
  }

  /**
   * A map that {@code merge} or {@code compute} has filled may be over its threshold, where {@code
   * put} would have doubled it. So the threshold is out of reach until the entries are in.
   */
  private void fill(Object table, Entries entries) {
    int size = entries.keys().size();
    int buckets = entries.buckets();
    int threshold = concurrent ? buckets - (buckets >>> 2) : entries.threshold();
    Object core = coreOf(table);
    RawField limit = concurrent ? CONCURRENT_THRESHOLD : THRESHOLD;
    boolean exact = threshold >= size / 2 && Integer.bitCount(buckets) == 1;
    if (exact) {
      RawField array = concurrent ? CONCURRENT_TABLE : TABLE;
      array.set(core, Array.newInstance(array.field.getType().getComponentType(), buckets));
      limit.set(core, size + 1);
    }
    boolean merged = false;
    try {
      for (int i = 0; i < size; i++) {
        Object answer =
            (Object) insert.invokeExact(table, entries.keys().get(i), entries.values().get(i));
        merged |= root == HashSet.class ? answer.equals(false) : answer != null;
      }
    } catch (Throwable e) {
      throw new KryoException(e);
    }
    if (exact) {
      limit.set(core, threshold);
    }
    // A put returns null for a key that was mapped to null, so compare the sizes too. A subclass is
    // not asked, since its size() may need fields that are not set yet.
    merged |= table instanceof Map<?, ?> map && JdkClasses.contains(type) && map.size() < size;
    // A concurrent map that is being changed may show a key twice.
    if (merged && !concurrent) {
      throw new IllegalArgumentException(
          "keys that differ in a " + type.getName() + " have copies that are equal");
    }
  }

  /** Takes the number of buckets, a set's load factor and the entries from a serial form. */
  private static final class TableContents extends ObjectOutputStream {
    final boolean map;
    final List<@Nullable Object> keys = new ArrayList<>();
    final List<@Nullable Object> values = new ArrayList<>();
    int buckets = -1;
    float loadFactor;

    TableContents(boolean map) throws IOException {
      this.map = map;
    }

    int bucketOf(int index) {
      int hash = Objects.hashCode(keys.get(index));
      return (hash ^ (hash >>> 16)) & (buckets - 1);
    }

    @Override
    public void defaultWriteObject() {}

    @Override
    public void writeInt(int value) {
      buckets = buckets < 0 ? value : buckets;
    }

    @Override
    public void writeFloat(float value) {
      loadFactor = value;
    }

    @Override
    protected void writeObjectOverride(Object part) {
      (map && values.size() < keys.size() ? values : keys).add(part);
    }
  }
}
