package io.muster.runtime.codec;

import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.util.IdentityMap;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Lets the value of a {@code static final} field arrive as the receiver's own. The writer sends the
 * field's name and then the object as usual. The reader takes its own constant if that has a {@link
 * Likeness} to the copy, and otherwise keeps the copy.
 *
 * <p>No JVM can list its constants, so the writer looks in the {@link ConstantScope} of the object
 * and of each object that leads to it. It keeps every constant that it has seen in one table, so
 * that any other object costs a single look-up. All its tables grow with the classes alone, which
 * {@link ValueKryo#clear} bounds.
 */
@SuppressWarnings("ReferenceEquality") // A constant is known by identity.
final class Constants {
  private static final int MAX_NAMES = 4096;

  /** The JDK's classes whose objects cannot be changed by whoever holds them. */
  private static final Pattern IMMUTABLE =
      Pattern.compile(
          "java\\.(lang\\.(String|Object)|math\\..*|time\\..*|net\\.URI|io\\.File|util\\.(UUID|Locale"
              + "|Optional.*|regex\\.Pattern|ImmutableCollections.*"
              + "|Collections\\$(Empty|Singleton|Unmodifiable).*))");

  /** What is known of one class. */
  static final class Kind {
    boolean scopeSeen;
    boolean hasConstants;
  }

  private final ValueKryo kryo;
  private final IdentityMap<Class<?>, Kind> kinds = new IdentityMap<>();
  private final IdentityMap<Object, List<Field>> fieldsByValue = new IdentityMap<>();
  private final Set<Field> seen = new HashSet<>();
  private final Map<String, Field> byName = new HashMap<>();

  /** The fields that were null when they were last read, since their classes had not been used. */
  private final List<Field> unset = new ArrayList<>();

  private boolean polled;

  /** Whether the bytes are only to be compared, and so must show nothing but contents. */
  boolean unnamed;

  Constants(ValueKryo kryo) {
    this.kryo = kryo;
  }

  void reset() {
    polled = false;
    unnamed = false;
  }

  /** Returns whether objects of the class have only their identity, added fields aside. */
  static boolean isStateless(Class<?> type) {
    return FieldLayout.fieldsOf(type).stream().allMatch(AddedFields::isAdded);
  }

  /** Returns the name of the constant that the object being written is, if any. */
  @Nullable String nameOf(Object value, Kind kind) {
    see(value.getClass(), kind);
    Class<?> scope = scopeOf(value);
    if (scope != value.getClass()) {
      see(scope, kindOf(scope));
    }
    if (!polled) {
      polled = true;
      for (int i = unset.size() - 1; i >= 0; i--) {
        if (index(unset.get(i))) {
          unset.remove(i);
        }
      }
    }
    List<Field> fields = kind.hasConstants && !unnamed ? fieldsByValue.get(value) : null;
    if (fields == null || (!kryo.stored && isBuffer(value))) {
      return null;
    }
    // The answer must not depend on the values that came before this one.
    List<Object> path = kryo.references.path();
    for (int i = path.size() - 1; i >= 0; i--) {
      Field field = ConstantScope.first(scopeOf(path.get(i)), fields);
      if (field != null) {
        return kryo.names.referenceTo(field.getDeclaringClass()) + "." + field.getName();
      }
    }
    return null;
  }

  /** Adds the constants in a class's scope to the table, unless they are there. */
  private void see(Class<?> type, Kind kind) {
    if (!kind.scopeSeen) {
      kind.scopeSeen = true;
      for (Field field : ConstantScope.of(type)) {
        if (seen.add(field) && isAdmitted(field) && !index(field)) {
          unset.add(field);
        }
      }
    }
  }

  /**
   * Returns the class in whose scope to look. A lambda without captures has an empty scope, which
   * keeps tasks cheap, so in a state the class around the lambda takes its place.
   */
  private Class<?> scopeOf(Object value) {
    Class<?> type = value.getClass();
    return kryo.stored && type.isHidden() && ConstantScope.of(type).isEmpty()
        ? type.getNestHost()
        : type;
  }

  /** Returns this JVM's constant of that name if it is like the copy, and otherwise the copy. */
  Object resolve(String name, int id, Object copy) {
    Object own = valueOf(name);
    if (own == copy) {
      return copy;
    }
    Likeness likeness = Likeness.of(kryo);
    if (own == null || !isAlike(likeness, copy, own)) {
      if (kryo.getSerializer(copy.getClass()) instanceof OrdinarySerializer
          && FieldLayout.fieldsOf(copy.getClass()).isEmpty()) {
        // An object without fields is only good for ==, so a copy of it would be useless.
        throw noConstant(name, copy.getClass());
      }
      return copy;
    }
    // Keep the copy if it refers back to an object that is still being read. The receiver's
    // constant would refer to another object.
    for (Object holder : kryo.references.path()) {
      if (holder != copy && likeness.matches.containsKey(holder)) {
        return copy;
      }
    }
    List<@Nullable Object> objects = kryo.references.objects();
    for (int part = id + 1; part < kryo.references.nextId; part++) {
      objects.set(part, likeness.matches.getOrDefault(objects.get(part), objects.get(part)));
    }
    objects.set(id, own);
    return own;
  }

  /** Version 1 named only constants without fields, and did so in the object's body. */
  Object readVersion1(Input in, Class<?> type) {
    Class<?> owner = (Class<?>) kryo.readPart(in);
    if (owner == null) {
      return kryo.newInstance(type);
    }
    String name = in.readString();
    Object constant = valueOf(ConstantScope.find(owner, name));
    if (constant == null || constant.getClass() != type) {
      throw noConstant(owner.getName() + "." + name, type);
    }
    return constant;
  }

  private static IllegalArgumentException noConstant(String name, Class<?> type) {
    return new IllegalArgumentException(
        "%.300s is no constant %s here"
            .formatted(name.replaceFirst("/.*\\.", "."), type.getName()));
  }

  private static boolean isAlike(Likeness likeness, Object copy, Object own) {
    try {
      return likeness.test(copy, own);
    } catch (RuntimeException ownCannotTravelOrIsChanging) {
      return false;
    }
  }

  /**
   * Tells whether the value is an array or a JDK object that can be changed. In a message it
   * arrives as a copy, since a receiver that filled it would otherwise overwrite its own constant.
   */
  private static boolean isBuffer(Object value) {
    Class<?> type = value.getClass();
    return type.isArray()
        ? Array.getLength(value) > 0
        : JdkClasses.contains(type)
            && !type.isHidden()
            && !IMMUTABLE.matcher(type.getName()).matches();
  }

  private @Nullable Object valueOf(String name) {
    Field field = byName.get(name);
    if (field == null) {
      int dot = name.lastIndexOf('.');
      try {
        field =
            ConstantScope.find(
                kryo.names.getTypeByName(name.substring(0, dot)), name.substring(dot + 1));
      } catch (IllegalArgumentException | LinkageError notInThisBuild) {
        return null;
      }
      if (field != null && byName.size() < MAX_NAMES) {
        byName.put(name, field);
      }
    }
    return valueOf(field);
  }

  private @Nullable Object valueOf(@Nullable Field field) {
    if (field == null || !isAdmitted(field)) {
      return null;
    }
    Object value = ConstantScope.peek(field);
    return value != null ? value : SerialFields.get(field, null);
  }

  private boolean isAdmitted(Field field) {
    return kryo.choice.admits(field.getDeclaringClass());
  }

  /** Returns false if the field has no value yet. */
  private boolean index(Field field) {
    Object value = ConstantScope.peek(field);
    if (value == null) {
      return false;
    }
    kindOf(value.getClass()).hasConstants = true;
    List<Field> fields = new ArrayList<>(fieldsByValue.get(value, List.of()));
    fields.add(field);
    fieldsByValue.put(value, fields);
    return true;
  }

  Kind kindOf(Class<?> type) {
    Kind kind = kinds.get(type);
    if (kind == null) {
      kind = new Kind();
      kinds.put(type, kind);
    }
    return kind;
  }
}
