package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Registration;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.util.DefaultClassResolver;
import com.esotericsoftware.kryo.util.IdentityObjectIntMap;
import java.lang.invoke.SerializedLambda;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes and finds classes by name. Only Kryo's primitives, strings, handles and lambdas have a
 * number, so that no bytes depend on what was registered, or in which order. A name comes with a
 * hash of the fields or constants that the bytes follow, since a stored value may outlive the build
 * that wrote it.
 */
@SuppressWarnings("rawtypes") // Kryo's own signatures are raw.
final class ClassNames extends DefaultClassResolver {
  /** An instance that has met more classes and lambdas is dropped after its value. */
  private static final int MAX_REMEMBERED = 4096;

  private final ObjectCodec codec;
  private final Map<String, Class<?>> loaded = new HashMap<>();
  private final Map<Class<?>, String> labels = new HashMap<>();
  int lambdas;

  ClassNames(ObjectCodec codec) {
    this.codec = codec;
    classToNameId = new IdentityObjectIntMap<>(8);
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
    int id = classToNameId.get(type, nextNameId);
    out.writeByte(NAME + 2);
    out.writeVarInt(id, true);
    if (id == nextNameId) {
      classToNameId.put(type, nextNameId++);
      codec.remember(type);
      out.writeString(labels.computeIfAbsent(type, this::labelOf));
    }
  }

  private String labelOf(Class<?> type) {
    boolean byLayout =
        SerializerChoice.isBuiltIn(kryo.getSerializer(type))
            && (type.isEnum() || !(type.isArray() || JdkClasses.contains(type)));
    return byLayout
        ? type.getName() + "/" + FieldLayout.labelOf((ValueKryo) kryo, type)
        : type.getName();
  }

  private static boolean isNumbered(Registration known) {
    Class<?> type = known.getType();
    return type.isPrimitive()
        || type == String.class
        || type == Handle.class
        || type == SerializedLambda.class;
  }

  @Override
  protected Class<?> getTypeByName(String label) {
    Class<?> type = loaded.get(label);
    if (type == null) {
      String[] parts = label.split("/", 2);
      type = codec.load(parts[0]);
      if (parts.length > 1) {
        FieldLayout.check((ValueKryo) kryo, type, parts[1]);
      }
      loaded.put(label, type);
    }
    return type;
  }
}
