package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A serializable lambda or method reference: a description of where it was written, and its
 * captures. The class that holds it checks the description, so only a lambda it declares comes out.
 * Kryo's own serializer for these cannot open the JDK's lambdas, such as its comparators.
 */
final class LambdaSerializer extends Serializer<Object> {
  private record LambdaWriter(MethodHandle writeReplace, String description) {}

  private record LambdaReader(Class<?> home, String[] parts, @Nullable Method deserialize) {}

  // Both are bounded by ClassNames.isFull.
  private final Map<Class<?>, LambdaWriter> sources = new HashMap<>();
  private final Map<String, LambdaReader> targets = new HashMap<>();

  @Override
  public void write(Kryo kryo, Output out, Object lambda) {
    ValueKryo own = (ValueKryo) kryo;
    LambdaWriter source = sources.get(lambda.getClass());
    if (source == null) {
      source = describe(own, lambda);
      sources.put(lambda.getClass(), source);
      own.names.lambdas++;
    }
    SerializedLambda form = (SerializedLambda) SerialMethods.call(source.writeReplace(), lambda);
    own.writePart(out, source.description());
    out.writeVarInt(form.getCapturedArgCount(), true);
    for (int i = 0; i < form.getCapturedArgCount(); i++) {
      kryo.writeClassAndObject(out, form.getCapturedArg(i));
    }
  }

  @Override
  public Object read(Kryo kryo, Input in, Class<?> type) {
    ValueKryo own = (ValueKryo) kryo;
    String description = (String) Objects.requireNonNull(own.readPart(in));
    try {
      LambdaReader target = targets.get(description);
      if (target == null) {
        target = locate(own, description);
        targets.put(description, target);
        own.names.lambdas++;
      }
      // A method has at most 255 parameters.
      Object[] captures = new Object[Objects.checkIndex(in.readVarInt(true), 256)];
      for (int i = 0; i < captures.length; i++) {
        captures[i] = kryo.readClassAndObject(in);
      }
      String[] parts = target.parts();
      SerializedLambda form =
          new SerializedLambda(
              target.home(),
              parts[1],
              parts[2],
              parts[3],
              Integer.parseInt(parts[4]),
              parts[5],
              parts[6],
              parts[7],
              parts[8],
              captures);
      return target.deserialize() != null
          ? target.deserialize().invoke(null, form)
          : SerialMethods.call(
              Objects.requireNonNull(SerialMethods.find("readResolve", SerializedLambda.class)),
              form);
    } catch (ReflectiveOperationException e) {
      String[] parts = description.split("\\.", -1);
      throw new IllegalArgumentException(
          "%s has no lambda %.200s here. Give every JVM the same build."
              .formatted(parts[0].replace('/', '.'), parts[6]),
          e);
    }
  }

  private static LambdaWriter describe(ValueKryo kryo, Object lambda) {
    MethodHandle writeReplace = SerialMethods.find("writeReplace", lambda.getClass());
    if (writeReplace == null) {
      throw kryo.refusal(Refusals.plainLambda(lambda.getClass()));
    }
    SerializedLambda form = (SerializedLambda) SerialMethods.call(writeReplace, lambda);
    try {
      String home = form.getCapturingClass().replace('/', '.');
      kryo.codec.remember(Class.forName(home, false, lambda.getClass().getClassLoader()));
    } catch (ClassNotFoundException e) {
      throw new KryoException(e);
    }
    // No class name, method name or descriptor contains a dot once slashes separate packages.
    return new LambdaWriter(
        writeReplace,
        String.join(
            ".",
            form.getCapturingClass(),
            form.getFunctionalInterfaceClass(),
            form.getFunctionalInterfaceMethodName(),
            form.getFunctionalInterfaceMethodSignature(),
            Integer.toString(form.getImplMethodKind()),
            form.getImplClass(),
            form.getImplMethodName(),
            form.getImplMethodSignature(),
            form.getInstantiatedMethodType()));
  }

  private static LambdaReader locate(ValueKryo kryo, String description)
      throws NoSuchMethodException {
    String[] parts = description.split("\\.", -1);
    if (parts.length != 9) {
      throw new IllegalArgumentException("a lambda's description is damaged");
    }
    // The generated code compares each part with a literal on every call.
    Arrays.setAll(parts, i -> parts[i].intern());
    Class<?> home = kryo.names.getTypeByName(parts[0].replace('/', '.'));
    Method deserialize = home.getDeclaredMethod("$deserializeLambda$", SerializedLambda.class);
    return new LambdaReader(home, parts, deserialize.trySetAccessible() ? deserialize : null);
  }
}
