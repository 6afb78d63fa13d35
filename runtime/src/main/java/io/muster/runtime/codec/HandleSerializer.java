package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.util.Objects;

/** A handle, as the token that {@link Handles} gives for it. */
final class HandleSerializer extends Serializer<Object> {
  @Override
  public void write(Kryo kryo, Output out, Object handle) {
    ValueKryo own = (ValueKryo) kryo;
    Object token;
    try {
      token = own.handles.export(((Handle) handle).original());
    } catch (IllegalArgumentException e) {
      throw own.refusal(String.valueOf(e.getMessage()));
    }
    kryo.writeClassAndObject(out, token);
  }

  @Override
  public Object read(Kryo kryo, Input in, Class<?> type) {
    ValueKryo own = (ValueKryo) kryo;
    Object token = Objects.requireNonNull(kryo.readClassAndObject(in), "a handle has no token");
    try {
      return own.handles.resolve(token);
    } catch (IllegalArgumentException | IllegalStateException e) {
      Objects.requireNonNull(own.input).failure = e;
      throw e;
    }
  }
}
