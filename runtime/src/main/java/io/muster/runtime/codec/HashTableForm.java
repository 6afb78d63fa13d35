package io.muster.runtime.codec;

import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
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
import java.util.Spliterator;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The entries of a hash map or set, with its number of buckets. The JDK's own {@code readObject}
 * picks another number, and so another order of iteration.
 */
final class HashTableForm {
  /** A bucket becomes a tree when it gets this many keys, and then has an order of its own. */
  private static final int TREE_KEYS = 9;

  /** Empty buckets are paid for with padding, so that damaged bytes cannot ask for a huge table. */
  private static final int BUCKETS_PER_BYTE = 8;

  /** The class whose serial form this replaces. */
  final Class<?> root;

  private final Class<?> type;
  private final boolean concurrent;
  private final SerialFields fields;
  private final MethodHandle writeObject;
  private final Constructor<?> constructor;

  /** The JDK's own {@code put} or {@code add}, whatever a subclass makes of it. */
  private final MethodHandle insert;

  private HashTableForm(Class<?> type, Class<?> heir, Class<?> jdk, Class<?> root)
      throws ReflectiveOperationException {
    this.type = type;
    this.root = root;
    concurrent = jdk == ConcurrentHashMap.class || jdk == Properties.class;
    fields = new SerialFields(root);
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

  /** A concurrent map's serial form has no size of table, but its spliterator halves the table. */
  static int bucketsOf(Set<?> keys) {
    int buckets = 1;
    for (Spliterator<?> rest = keys.spliterator(); rest.trySplit() != null; ) {
      buckets *= 2;
    }
    return buckets == 1 ? 16 : buckets;
  }

  void write(ValueKryo kryo, Output out, Object table) throws IOException {
    TableContents contents = new TableContents(root != HashSet.class);
    if (concurrent) {
      contents.buckets = bucketsOf(((Map<?, ?>) table).keySet());
      ((Map<?, ?>) table)
          .forEach(
              (key, value) -> {
                contents.keys.add(key);
                contents.values.add(value);
              });
    } else {
      // A Hashtable writes its entries backwards, which is the order that rebuilds its buckets.
      SerialMethods.call(writeObject, table, contents);
      if (contents.map) {
        contents.loadFactor =
            (Float) Objects.requireNonNull(fields.get(table)[fields.indexOf("loadFactor")]);
      }
    }
    // No order of insertions gives a plain table's trees their order again, so the copy is linked.
    boolean plain = type == HashMap.class || type == HashSet.class;
    boolean ordered = table instanceof LinkedHashMap || table instanceof LinkedHashSet;
    boolean hasTrees =
        (concurrent || (root != Hashtable.class && !ordered)) && orderTrees(contents);
    if (hasTrees && !plain && !concurrent) {
      throw kryo.refusal(Refusals.crowded(type));
    }
    out.writeBoolean(plain && hasTrees);
    out.writeVarInt(contents.buckets, true);
    out.writeBytes(new byte[contents.buckets / BUCKETS_PER_BYTE]);
    out.writeFloat(contents.loadFactor);
    out.writeVarInt(contents.keys.size(), true);
    for (int i = 0; i < contents.keys.size(); i++) {
      kryo.writeClassAndObject(out, contents.keys.get(i));
      if (contents.map) {
        kryo.writeClassAndObject(out, contents.values.get(i));
      }
    }
  }

  Object read(ValueKryo kryo, Input in) {
    boolean linked = in.readBoolean();
    int buckets = in.readVarInt(true);
    in.skip(in.validateArrayLength(buckets / BUCKETS_PER_BYTE));
    float loadFactor = in.readFloat();
    int size = ValueInput.readLength(in, 1);
    if (size / 2.0 > buckets * (double) loadFactor + 1) {
      // Every insertion would double the table.
      loadFactor = 0.75f;
    }
    Object table;
    if (linked) {
      table =
          root == HashSet.class
              ? new LinkedHashSet<>(buckets, loadFactor)
              : new LinkedHashMap<>(buckets, loadFactor);
    } else {
      // A concurrent map takes a number of entries, and half its buckets gives it the same table.
      table =
          concurrent
              ? SerialMethods.construct(constructor, buckets / 2)
              : SerialMethods.construct(constructor, buckets, loadFactor);
    }
    kryo.reference(type.cast(table));
    List<@Nullable Object> flat = new ArrayList<>();
    for (int i = 0; i < size; i++) {
      flat.add(kryo.readClassAndObject(in));
      flat.add(root == HashSet.class ? null : kryo.readClassAndObject(in));
    }
    if (!kryo.references.isCyclic()) {
      fill(table, flat);
      return table;
    }
    // A key on a cycle may not be whole yet, and then it has the wrong hash code or none.
    boolean filled = tryToFill(table, flat);
    kryo.completions.add(
        () -> {
          Set<?> keys = table instanceof Map<?, ?> map ? map.keySet() : (Set<?>) table;
          if (!filled || !keys.containsAll(new ArrayList<>(keys))) {
            keys.clear();
            fill(table, flat);
          }
        });
    return table;
  }

  /** Returns whether a bucket is a tree, and puts a concurrent map's in the order that makes it. */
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
      if (concurrent && end - start > TREE_KEYS) {
        // Its tree keeps the keys that it began with last, and puts each later one first.
        for (List<?> column : List.of(contents.keys, contents.values)) {
          Collections.reverse(column.subList(start, end - TREE_KEYS));
          Collections.rotate(column.subList(start, end), TREE_KEYS);
        }
      }
    }
    return found;
  }

  private boolean tryToFill(Object table, List<@Nullable Object> flat) {
    try {
      fill(table, flat);
      return true;
    } catch (RuntimeException keyIsNotWhole) {
      return false;
    }
  }

  private void fill(Object table, List<@Nullable Object> flat) {
    boolean merged = false;
    try {
      for (int i = 0; i < flat.size(); i += 2) {
        Object answer = (Object) insert.invokeExact(table, flat.get(i), flat.get(i + 1));
        merged |= root == HashSet.class ? answer.equals(false) : answer != null;
      }
    } catch (Throwable e) {
      throw new KryoException(e);
    }
    // A put does not tell a null value from none. A subclass's size may need its own fields.
    merged |=
        table instanceof Map<?, ?> map && JdkClasses.contains(type) && 2 * map.size() < flat.size();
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
