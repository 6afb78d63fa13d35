package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.SerializedLambda;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * A serializable lambda or method reference: its {@link LambdaDescription} and its captures. Kryo's
 * own serializer for these cannot open the JDK's lambdas, such as its comparators.
 */
final class LambdaSerializer extends Serializer<Object> {
  private record LambdaWriter(MethodHandle writeReplace, String description) {}

  // All are bounded by ClassNames.isFull.
  private final Map<Class<?>, LambdaWriter> sources = new HashMap<>();
  private final Map<Class<?>, LambdaWriter> sourcesWithCode = new HashMap<>();
  private final Map<String, LambdaDescription> targets = new HashMap<>();

  @Override
  public void write(Kryo kryo, Output out, Object lambda) {
    ValueKryo own = (ValueKryo) kryo;
    Map<Class<?>, LambdaWriter> known = own.names.identifiesCode ? sourcesWithCode : sources;
    LambdaWriter source = known.get(lambda.getClass());
    if (source == null) {
      source = describe(own, lambda);
      known.put(lambda.getClass(), source);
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
    LambdaDescription target = targets.get(description);
    if (target == null) {
      target = new LambdaDescription(own, description);
      targets.put(description, target);
      own.names.lambdas++;
    }
    // A method has at most 255 parameters.
    Object[] captures = new Object[Objects.checkIndex(in.readVarInt(true), 256)];
    for (int i = 0; i < captures.length; i++) {
      captures[i] = kryo.readClassAndObject(in);
    }
    return target.create(captures);
  }

  private static LambdaWriter describe(ValueKryo kryo, Object lambda) {
    Class<?> type = lambda.getClass();
    MethodHandle writeReplace = SerialMethods.find("writeReplace", type);
    if (writeReplace == null) {
      throw kryo.refusal(Refusals.plainLambda(type));
    }
    LambdaForm form =
        LambdaForm.of((SerializedLambda) SerialMethods.call(writeReplace, lambda), type);
    try {
      Class<?> home = Class.forName(form.home().replace('/', '.'), false, type.getClassLoader());
      kryo.codec.remember(home);
      return new LambdaWriter(writeReplace, LambdaDescription.of(kryo, form, home));
    } catch (ClassNotFoundException e) {
      throw new KryoException(e);
    }
  }
}
