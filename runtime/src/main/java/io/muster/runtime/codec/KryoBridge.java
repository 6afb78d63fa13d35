package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.objenesis.strategy.StdInstantiatorStrategy;

/**
 * The Kryo that a user's serializer sees. Whatever the serializer nests in its object goes back to
 * the encoder or decoder being served, so the policy, the handles and the depth limit still apply.
 */
@SuppressWarnings("rawtypes") // Kryo's own signatures are raw.
final class KryoBridge extends Kryo {
  private final Serializer<Object> nested = new Nested();
  private final Map<Class<?>, com.esotericsoftware.kryo.Registration> seen = new HashMap<>();
  private @Nullable Encoder encoder;
  private @Nullable Decoder decoder;

  KryoBridge(ClassLoader loader) {
    setClassLoader(loader);
    setAutoReset(false);
    setOptimizedGenerics(false);
    setInstantiatorStrategy(
        new com.esotericsoftware.kryo.util.DefaultInstantiatorStrategy(
            new StdInstantiatorStrategy()));
  }

  void serve(Encoder encoder) {
    this.encoder = encoder;
  }

  void serve(Decoder decoder) {
    this.decoder = decoder;
  }

  void release() {
    encoder = null;
    decoder = null;
    if (seen.size() > 256) {
      seen.clear();
    }
    reset();
  }

  @Override
  public com.esotericsoftware.kryo.Registration getRegistration(Class type) {
    return seen.computeIfAbsent(
        type, key -> new com.esotericsoftware.kryo.Registration(key, nested, -1));
  }

  @Override
  public void writeClassAndObject(Output output, @Nullable Object value) {
    nested.write(this, output, value);
  }

  @Override
  public @Nullable Object readClassAndObject(Input input) {
    return nested.read(this, input, Object.class);
  }

  @Override
  public com.esotericsoftware.kryo.@Nullable Registration writeClass(
      Output output, @Nullable Class type) {
    // A lambda's class has no portable name, and the value that follows carries its own tag.
    writeClassAndObject(output, type != null && type.isHidden() ? Object.class : type);
    return type == null ? null : getRegistration(type);
  }

  @Override
  public com.esotericsoftware.kryo.@Nullable Registration readClass(Input input) {
    Class<?> type = (Class<?>) readClassAndObject(input);
    return type == null ? null : getRegistration(type);
  }

  private final class Nested extends Serializer<Object> {
    Nested() {
      super(true);
    }

    @Override
    public void write(Kryo kryo, Output output, @Nullable Object value) {
      Encoder to = Objects.requireNonNull(encoder);
      Output outer = to.out;
      to.out = output;
      try {
        to.write(value);
      } catch (ReflectiveOperationException e) {
        throw new KryoException(e);
      } finally {
        to.out = outer;
      }
    }

    @Override
    public @Nullable Object read(Kryo kryo, Input input, Class<?> type) {
      Decoder from = Objects.requireNonNull(decoder);
      Input outer = from.in;
      from.in = input;
      try {
        return from.read();
      } catch (ReflectiveOperationException e) {
        throw new KryoException(e);
      } finally {
        from.in = outer;
      }
    }
  }
}
