package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Registration;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.util.DefaultClassResolver;
import java.lang.invoke.SerializedLambda;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes and finds classes by name. Only Kryo's primitives, strings, handles and lambdas have a
 * number, so that no bytes depend on what was registered, or in which order.
 */
@SuppressWarnings("rawtypes") // Kryo's own signatures are raw.
final class ClassNames extends DefaultClassResolver {
  /** An instance that has met more classes and lambdas is dropped after its value. */
  private static final int MAX_REMEMBERED = 4096;

  private final ObjectCodec codec;
  private final Map<String, Class<?>> loaded = new HashMap<>();
  int lambdas;

  ClassNames(ObjectCodec codec) {
    this.codec = codec;
    for (Class<?> primitive :
        List.of(
            boolean.class,
            byte.class,
            char.class,
            short.class,
            int.class,
            long.class,
            float.class,
            double.class,
            void.class)) {
      loaded.put(primitive.getName(), primitive);
    }
  }

  boolean isFull() {
    return classToRegistration.size + loaded.size() + lambdas > MAX_REMEMBERED;
  }

  /** Lists the classes that were registered, each with its serializer. */
  List<String> describeRegistrations() {
    List<String> terms = new ArrayList<>();
    for (Registration known : idToRegistration.values()) {
      if (!isNumbered(known)) {
        terms.add(known.getType().getName() + " by " + known.getSerializer().getClass().getName());
      }
    }
    Collections.sort(terms);
    return terms;
  }

  @Override
  public @Nullable Registration writeClass(Output out, @Nullable Class type) {
    Registration known = type == null ? null : kryo.getRegistration(type);
    if (known == null) {
      out.writeByte(Kryo.NULL);
    } else if (isNumbered(known)) {
      out.writeVarInt(known.getId() + 2, true);
    } else {
      writeName(out, known.getType(), known);
    }
    return known;
  }

  @Override
  protected void writeName(Output out, Class type, Registration known) {
    if (classToNameId == null || !classToNameId.containsKey(type)) {
      codec.remember(type);
    }
    super.writeName(out, type, known);
  }

  private static boolean isNumbered(Registration known) {
    Class<?> type = known.getType();
    return type.isPrimitive()
        || type == String.class
        || type == Handle.class
        || type == SerializedLambda.class;
  }

  @Override
  protected Class<?> getTypeByName(String name) {
    Class<?> type = loaded.get(name);
    if (type == null) {
      type = codec.load(name);
      loaded.put(name, type);
    }
    return type;
  }
}
