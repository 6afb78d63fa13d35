package io.muster.runtime.signal;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Registration;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Encodes signals with Kryo. They are made of records, enums, arrays and lists, and hold users'
 * objects only as bytes, so no user code runs here. Guarded by the runtime's lock.
 */
public final class SignalCodec {
  private static final int BUFFER_BYTES = 4096;

  private final Kryo kryo = new AnyListKryo();
  private final byte[] buffer = new byte[BUFFER_BYTES];
  private final Output output = new Output();
  private final Input input = new Input();

  /** Every kind of list arrives as an {@link ArrayList}. */
  private static final class AnyListKryo extends Kryo {
    @Override
    @SuppressWarnings("rawtypes") // Kryo's signature.
    public Registration getRegistration(Class type) {
      return super.getRegistration(List.class.isAssignableFrom(type) ? ArrayList.class : type);
    }
  }

  /** {@code roots} are sealed interfaces or records, in the same order on every JVM. */
  public SignalCodec(List<Class<?>> roots) {
    kryo.register(ArrayList.class);
    roots.forEach(this::register);
  }

  private void register(Type type) {
    if (type instanceof ParameterizedType list) {
      register(list.getActualTypeArguments()[0]);
    } else if (type instanceof Class<?> sealed && sealed.isInterface()) {
      Arrays.stream(sealed.getPermittedSubclasses()).forEach(this::register);
    } else if (type instanceof Class<?> plain
        && kryo.getClassResolver().getRegistration(plain) == null) {
      kryo.register(plain);
      if (plain.isRecord()) {
        for (RecordComponent component : plain.getRecordComponents()) {
          register(component.getGenericType());
        }
      }
    }
  }

  public byte[] encode(Object signal) {
    output.setBuffer(buffer, -1);
    try {
      kryo.writeClassAndObject(output, signal);
      return output.toBytes();
    } finally {
      output.setBuffer(buffer, -1);
    }
  }

  public <T> T decode(byte[] bytes, Class<T> type) {
    input.setBuffer(bytes);
    try {
      return type.cast(kryo.readClassAndObject(input));
    } finally {
      input.setBuffer(buffer);
    }
  }
}
