package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;

/** A {@code Class} object, as the text that {@link ClassNames} finds the class by. */
final class ClassSerializer extends Serializer<Object> {
  @Override
  public void write(Kryo kryo, Output out, Object value) {
    ValueKryo own = (ValueKryo) kryo;
    Class<?> type = (Class<?>) value;
    if (type.isHidden()) {
      throw own.refusal("The " + type + " cannot travel: no other JVM knows it by that name.");
    }
    out.writeString(own.names.referenceTo(type));
  }

  @Override
  public Object read(Kryo kryo, Input in, Class<?> type) {
    return ((ValueKryo) kryo).names.getTypeByName(in.readString());
  }
}
