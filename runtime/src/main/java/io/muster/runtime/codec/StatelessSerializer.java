package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * An object without fields, which has only its identity. If it is a constant of a class on the way
 * to it, such as a table's mark for a deleted slot, it arrives as that constant.
 */
final class StatelessSerializer extends Serializer<Object> {
  private final Predicate<Class<?>> admitted;

  /** Bounded by {@link ClassNames#isFull}. */
  private final Map<Class<?>, List<Field>> constants = new HashMap<>();

  StatelessSerializer(Predicate<Class<?>> admitted) {
    this.admitted = admitted;
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public void write(Kryo kryo, Output out, Object value) {
    ValueKryo own = (ValueKryo) kryo;
    for (Object holder : own.references.path()) {
      for (Field field : constants.computeIfAbsent(holder.getClass(), this::constantsNear)) {
        if (field.getType().isInstance(value) && SerialFields.get(field, holder) == value) {
          own.writePart(out, field.getDeclaringClass());
          out.writeString(field.getName());
          return;
        }
      }
    }
    own.writePart(out, null);
  }

  @Override
  public Object read(Kryo kryo, Input in, Class<?> type) {
    Class<?> owner = (Class<?>) ((ValueKryo) kryo).readPart(in);
    try {
      if (owner == null) {
        return kryo.newInstance(type);
      }
      Field field = owner.getDeclaredField(in.readString());
      Object constant = isConstant(field) ? field.get(null) : null;
      if (constant == null || constant.getClass() != type) {
        throw new IllegalArgumentException(field + " is no constant " + type.getName() + " here");
      }
      return constant;
    } catch (ReflectiveOperationException e) {
      throw new KryoException(e);
    }
  }

  private List<Field> constantsNear(Class<?> holder) {
    return Stream.concat(
            Stream.<Class<?>>iterate(holder, Objects::nonNull, Class::getSuperclass),
            Stream.of(holder.getNestHost()))
        .flatMap(type -> Stream.of(type.getDeclaredFields()))
        .filter(this::isConstant)
        .toList();
  }

  private boolean isConstant(Field field) {
    return Modifier.isStatic(field.getModifiers())
        && Modifier.isFinal(field.getModifiers())
        && !JdkClasses.isClosed(field.getDeclaringClass())
        && admitted.test(field.getDeclaringClass())
        && field.trySetAccessible();
  }
}
