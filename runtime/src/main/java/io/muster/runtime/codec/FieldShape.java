package io.muster.runtime.codec;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.AbstractList;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.objenesis.instantiator.ObjectInstantiator;
import org.objenesis.strategy.StdInstantiatorStrategy;

/** A registered class without a serializer: every field that is neither static nor transient. */
final class FieldShape implements Shape {
  private final List<Field> fields = new ArrayList<>();
  private final @Nullable Constructor<?> constructor;
  private final @Nullable ObjectInstantiator<?> allocator;

  FieldShape(Class<?> type) {
    if (type.getClassLoader() == null || Modifier.isAbstract(type.getModifiers())) {
      throw Refusals.closed(type, type);
    }
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      // These two hold only caches. Other JDK classes keep their contents in transient fields.
      if (owner != AbstractList.class && owner != AbstractMap.class) {
        addFields(type, owner);
      }
    }
    constructor = plainConstructor(type);
    allocator = constructor == null ? new StdInstantiatorStrategy().newInstantiatorOf(type) : null;
  }

  @Override
  public void write(Encoder to, Object value) throws ReflectiveOperationException {
    for (Field field : fields) {
      to.write(field.get(value));
    }
  }

  @Override
  public Object read(Decoder from) throws ReflectiveOperationException {
    Object value =
        constructor != null
            ? constructor.newInstance()
            : Objects.requireNonNull(allocator).newInstance();
    for (Field field : fields) {
      field.set(value, from.read());
    }
    return value;
  }

  private void addFields(Class<?> type, Class<?> owner) {
    // Reflection promises no order, and two JVMs must agree on one.
    Map<String, Field> byName = new TreeMap<>();
    for (Field field : owner.getDeclaredFields()) {
      if (Modifier.isStatic(field.getModifiers())) {
        continue;
      }
      if (owner.getClassLoader() == null || !field.trySetAccessible()) {
        throw Refusals.closed(type, owner);
      }
      if (!Modifier.isTransient(field.getModifiers())) {
        byName.put(field.getName(), field);
      }
    }
    fields.addAll(byName.values());
  }

  private static @Nullable Constructor<?> plainConstructor(Class<?> type) {
    for (Constructor<?> candidate : type.getDeclaredConstructors()) {
      if (candidate.getParameterCount() == 0 && candidate.trySetAccessible()) {
        return candidate;
      }
    }
    return null;
  }
}
