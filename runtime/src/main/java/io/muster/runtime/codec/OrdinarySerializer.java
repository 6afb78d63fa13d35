package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.SerializerFactory;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.serializers.FieldSerializer;
import java.io.Serializable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.objenesis.instantiator.ObjectInstantiator;

/**
 * Kryo's field-by-field copy, for a class that says nothing about how it is written. The names of
 * the {@link AddedFields} come before the other fields, and their values after.
 */
final class OrdinarySerializer extends FieldSerializer<Object> {
  static final class OrdinaryFactory
      extends SerializerFactory.BaseSerializerFactory<OrdinarySerializer> {
    @Override
    @SuppressWarnings("rawtypes") // Kryo's own signature is raw.
    public OrdinarySerializer newSerializer(Kryo kryo, Class type) {
      return new OrdinarySerializer(kryo, type);
    }
  }

  private final AddedFields added;
  private final boolean serializable;
  private final boolean stateless;
  private @Nullable ObjectInstantiator<?> instantiator;

  OrdinarySerializer(Kryo kryo, Class<?> type) {
    super(kryo, type, config());
    added = AddedFields.of(type);
    serializable = Serializable.class.isAssignableFrom(type);
    stateless = Constants.isStateless(type);
    for (CachedField cached : getFields().clone()) {
      if (added.fields.contains(cached.getField())) {
        removeField(cached);
      }
    }
  }

  private static FieldSerializerConfig config() {
    FieldSerializerConfig config = new FieldSerializerConfig();
    // An inner class keeps its outer object and its captures in synthetic fields.
    config.setIgnoreSyntheticFields(false);
    return config;
  }

  /**
   * Puts the fields that cannot lead back to this object first. On a cycle, the object may be
   * hashed or compared before it is whole, and that mostly uses such fields.
   */
  @Override
  protected void initializeCachedFields() {
    Arrays.sort(getFields(), (a, b) -> Boolean.compare(mayLeadBack(a), mayLeadBack(b)));
  }

  @Override
  public void write(Kryo kryo, Output out, Object value) {
    ValueKryo own = (ValueKryo) kryo;
    added.writeNames(own, out);
    super.write(kryo, out, value);
    if (!added.fields.isEmpty()) {
      added.writeValues(own, out, i -> SerialFields.get(added.fields.get(i), value));
    }
  }

  @Override
  public Object read(Kryo kryo, Input in, Class<?> type) {
    ValueKryo own = (ValueKryo) kryo;
    if (stateless && own.readsVersion1()) {
      return own.constants.readVersion1(in, type);
    }
    int[] written = added.readNames(own, in);
    Object value = instantiate(own, type, written);
    kryo.reference(value);
    for (CachedField cached : getFields()) {
      cached.read(in, value);
      // Kryo stores without a check, so damaged bytes could otherwise corrupt the heap.
      Field field = cached.getField();
      if (!field.getType().isPrimitive()) {
        Object unused = field.getType().cast(SerialFields.get(field, value));
      }
    }
    if (written.length > 0) {
      added.readValues(
          own, in, written, (i, part) -> SerialFields.set(added.fields.get(i), value, part));
    }
    return value;
  }

  private Object instantiate(ValueKryo kryo, Class<?> type, int[] written) {
    if (!serializable || kryo.readsVersion1()) {
      return kryo.newInstance(type);
    }
    Object value = added.isAnyMissing(written) ? AddedFields.withDefaults(type) : null;
    if (instantiator == null) {
      instantiator = SerialMethods.instantiatorOf(type);
    }
    return value != null ? value : instantiator.newInstance();
  }

  private static boolean mayLeadBack(CachedField cached) {
    Class<?> type = cached.getField().getType();
    return !type.isEnum()
        && !(JdkClasses.contains(type)
            && Modifier.isFinal(type.getModifiers())
            && !Object[].class.isAssignableFrom(type));
  }
}
