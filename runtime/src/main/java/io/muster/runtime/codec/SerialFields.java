package io.muster.runtime.codec;

import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.io.ObjectStreamClass;
import java.io.ObjectStreamField;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The fields that one class of a hierarchy writes by default: first the fixed ones, which every
 * build of the program has, and then the {@link AddedFields}.
 */
final class SerialFields {
  /** Stands for the value of a field that the writer lacked. */
  static final Object ABSENT = new Object();

  final Class<?> owner;
  final List<String> fixedNames;

  /** Each of this class's added fields, whether or not it is written here. */
  final List<Field> addedFields = new ArrayList<>();

  private final ObjectStreamField[] declared;

  /** Null where a serial form declares a field that the class does not have. */
  private final @Nullable RawField[] fields;

  private final AddedFields added;
  private final boolean closed;
  private final boolean ofTheJdk;
  private final boolean wrapper;

  /** Without {@code withAdded}, the caller writes the added fields. */
  SerialFields(Class<?> owner, boolean withAdded) {
    this.owner = owner;
    closed = JdkClasses.isClosed(owner);
    ofTheJdk = JdkClasses.contains(owner);
    wrapper = ofTheJdk && owner.getName().startsWith("java.util.Collections$");
    Map<String, Field> byName = new TreeMap<>();
    List<ObjectStreamField> plain = new ArrayList<>();
    for (Field field : owner.getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers())) {
        byName.put(field.getName(), field);
      }
    }
    for (Field field : byName.values()) {
      if (!closed && !Modifier.isTransient(field.getModifiers())) {
        plain.add(new ObjectStreamField(field.getName(), field.getType()));
      }
    }
    ObjectStreamClass form = ObjectStreamClass.lookup(owner);
    List<ObjectStreamField> first = new ArrayList<>();
    List<ObjectStreamField> last = new ArrayList<>();
    for (ObjectStreamField serial : form != null ? List.of(form.getFields()) : plain) {
      Field field = byName.get(serial.getName());
      if (field != null && !ofTheJdk && AddedFields.isAdded(field)) {
        addedFields.add(field);
        last.add(serial);
      } else {
        first.add(serial);
      }
    }
    fixedNames = first.stream().map(ObjectStreamField::getName).toList();
    added = new AddedFields(withAdded ? addedFields : List.of());
    first.addAll(withAdded ? last : List.of());
    declared = first.toArray(new ObjectStreamField[0]);
    fields = new RawField[declared.length];
    for (int i = 0; i < declared.length; i++) {
      Field field = byName.get(declared[i].getName());
      fields[i] =
          field != null && field.getType() == declared[i].getType() ? new RawField(field) : null;
    }
  }

  static boolean hasState(Class<?> type) {
    for (Field field : type.getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers())) {
        return true;
      }
    }
    return false;
  }

  static @Nullable Object get(Field accessible, @Nullable Object target) {
    try {
      return accessible.get(target);
    } catch (IllegalAccessException e) {
      throw new KryoException(e);
    }
  }

  static void set(Field accessible, Object target, @Nullable Object value) {
    try {
      accessible.set(target, value);
    } catch (IllegalAccessException e) {
      throw new KryoException(e);
    }
  }

  int count() {
    return declared.length;
  }

  int indexOf(String name) {
    for (int i = 0; i < declared.length; i++) {
      if (declared[i].getName().equals(name)) {
        return i;
      }
    }
    throw new IllegalArgumentException(owner.getName() + " has no serial field " + name);
  }

  @Nullable Object[] get(Object target) {
    @Nullable Object[] values = new Object[declared.length];
    for (int i = 0; i < values.length; i++) {
      RawField field = fields[i];
      values[i] = field == null ? null : field.get(target);
    }
    return values;
  }

  void set(Object target, @Nullable Object[] values) {
    for (int i = 0; i < values.length; i++) {
      RawField field = fields[i];
      if (field != null && !ABSENT.equals(values[i])) {
        field.set(target, values[i]);
      }
    }
  }

  @Nullable Object[] absentValues() {
    @Nullable Object[] values = new Object[declared.length];
    Arrays.fill(values, ABSENT);
    return values;
  }

  /** A field that holds its own object, as a lock or an unset cause does, makes no cycle. */
  @SuppressWarnings("ReferenceEquality")
  void write(ValueKryo kryo, Output out, Object target, @Nullable Object[] values) {
    int fixed = fixedNames.size();
    for (int i = 0; i < fixed; i++) {
      Object value = substitute(kryo, target, declared[i].getName(), values[i]);
      out.writeBoolean(value == target);
      if (value == target) {
        continue;
      }
      int id = declared[i].isUnshared() ? kryo.references.idOf(value) : -1;
      if (id >= 0) {
        kryo.references.renumber(value, -1);
      }
      if (isPart(i)) {
        kryo.writePart(out, value);
      } else {
        kryo.writeClassAndObject(out, value);
      }
      if (declared[i].isUnshared()) {
        kryo.references.renumber(value, id);
      }
    }
    if (!ofTheJdk) {
      added.writeNames(kryo, out);
    }
    if (values.length > fixed) {
      added.writeValues(kryo, out, i -> substitute(kryo, target, "", values[fixed + i]));
    }
  }

  /**
   * Returns the values by their indexes here.
   *
   * @param slots the index here of each of the writer's fixed fields, or -1 for one to drop
   */
  @Nullable Object[] read(ValueKryo kryo, Input in, Object target, int[] slots) {
    if (kryo.readsVersion1() && in.readByte() != version1Checksum()) {
      throw new IllegalArgumentException(
          owner.getName() + " has other fields here. Give every JVM the same build.");
    }
    @Nullable Object[] values = absentValues();
    for (int slot : slots) {
      Object value =
          in.readBoolean()
              ? target
              : slot < 0 || isPart(slot) ? kryo.readPart(in) : kryo.readClassAndObject(in);
      if (slot >= 0) {
        values[slot] = value;
      }
    }
    if (!ofTheJdk) {
      int[] written = added.readNames(kryo, in);
      added.readValues(kryo, in, written, (i, value) -> values[fixedNames.size() + i] = value);
    }
    return values;
  }

  static @Nullable Object substitute(ValueKryo kryo, Object target, @Nullable Object value) {
    boolean optional = kryo.lenient && target instanceof Throwable && !(value instanceof Throwable);
    return value != null && optional && !kryo.codec.accepts(value, Handles.NONE) ? null : value;
  }

  private @Nullable Object substitute(
      ValueKryo kryo, Object target, String name, @Nullable Object value) {
    if (owner == Throwable.class) {
      // The JVM makes this message on demand, from state that no serial form holds.
      return target.getClass() == NullPointerException.class && name.equals("detailMessage")
          ? ((Throwable) target).getMessage()
          : value;
    } else if (value != null && wrapper) {
      return name.equals("mutex")
          ? kryo.views.lock(target, value)
          : kryo.views.wrapped(owner, value);
    }
    return substitute(kryo, target, value);
  }

  private byte version1Checksum() {
    int hash = 0;
    for (String name : fixedNames) {
      hash = 31 * hash + name.hashCode();
    }
    return (byte) hash;
  }

  private boolean isPart(int index) {
    Class<?> type = declared[index].getType();
    return closed && type != Object.class && type != Throwable.class;
  }
}
