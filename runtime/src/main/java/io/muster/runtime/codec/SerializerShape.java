package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Serializer;

/** A class registered with a Kryo serializer. */
final class SerializerShape implements Shape {
  private final Class<?> type;
  private final Serializer<Object> serializer;

  @SuppressWarnings("unchecked") // The builder pairs a Class<T> with a Serializer<T>.
  SerializerShape(Class<?> type, Serializer<?> serializer) {
    this.type = type;
    this.serializer = (Serializer<Object>) serializer;
  }

  @Override
  public void write(Encoder to, Object value) {
    serializer.write(to.kryo(), to.out, value);
  }

  @Override
  public Object read(Decoder from) {
    return serializer.read(from.kryo(), from.in, type);
  }
}
