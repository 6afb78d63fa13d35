package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.SerializerFactory;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.serializers.FieldSerializer;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;

/** Kryo's field-by-field copy, for a class that says nothing about how it is written. */
final class OrdinarySerializer extends FieldSerializer<Object> {
  static final class OrdinaryFactory
      extends SerializerFactory.BaseSerializerFactory<OrdinarySerializer> {
    @Override
    @SuppressWarnings("rawtypes") // Kryo's own signature is raw.
    public OrdinarySerializer newSerializer(Kryo kryo, Class type) {
      FieldSerializerConfig config = new FieldSerializerConfig();
      // An inner class keeps its outer object and its captures in synthetic fields.
      config.setIgnoreSyntheticFields(false);
      return new OrdinarySerializer(kryo, type, config);
    }
  }

  private OrdinarySerializer(Kryo kryo, Class<?> type, FieldSerializerConfig config) {
    super(kryo, type, config);
  }

  /** Hash codes and comparisons mostly use plain values, so those are set before a cycle closes. */
  @Override
  protected void initializeCachedFields() {
    Arrays.sort(getFields(), (a, b) -> Boolean.compare(mayLeadBack(a), mayLeadBack(b)));
  }

  @Override
  public Object read(Kryo kryo, Input in, Class<?> type) {
    Object value = create(kryo, in, type);
    kryo.reference(value);
    for (CachedField cached : getFields()) {
      cached.read(in, value);
      // Kryo stores without a check, so damaged bytes could otherwise corrupt the heap.
      Field field = cached.getField();
      if (!field.getType().isPrimitive()) {
        Object unused = field.getType().cast(SerialFields.get(field, value));
      }
    }
    return value;
  }

  private static boolean mayLeadBack(CachedField cached) {
    Class<?> type = cached.getField().getType();
    return !type.isEnum()
        && !(JdkClasses.contains(type)
            && Modifier.isFinal(type.getModifiers())
            && !Object[].class.isAssignableFrom(type));
  }
}
