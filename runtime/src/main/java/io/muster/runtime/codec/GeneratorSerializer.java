package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.lang.reflect.Modifier;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.random.RandomGeneratorFactory;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One of the JDK's random generators that has no serial form: the name of its algorithm and of its
 * fields, and then their numbers. The reader makes a generator of that algorithm and sets them.
 */
final class GeneratorSerializer extends Serializer<Object> {
  private record Layout(String description, List<RawField> fields) {}

  private static final ClassValue<Layout> LAYOUTS =
      new ClassValue<>() {
        @Override
        protected Layout computeValue(Class<?> type) {
          List<RawField> fields =
              Stream.of(type.getDeclaredFields())
                  .filter(field -> !Modifier.isStatic(field.getModifiers()))
                  .filter(field -> field.getType().isPrimitive() || field.getType().isArray())
                  .sorted(Comparator.comparing(field -> field.getName()))
                  .map(RawField::new)
                  .toList();
          String names =
              fields.stream().map(raw -> raw.field.getName()).collect(Collectors.joining(","));
          return new Layout(type.getSimpleName() + ":" + names, fields);
        }
      };

  /** The interface counts too, since a generator travels under its name. */
  static boolean covers(Class<?> type) {
    return type == RandomGenerator.class
        || type == SplittableRandom.class
        || (RandomGenerator.class.isAssignableFrom(type)
            && type.getModule().isNamed()
            && List.of("jdk.random", "jdk.internal.random").contains(type.getPackageName()));
  }

  @Override
  public void write(Kryo kryo, Output out, Object generator) {
    Layout layout = LAYOUTS.get(generator.getClass());
    ((ValueKryo) kryo).writePart(out, layout.description());
    for (RawField field : layout.fields()) {
      Object state = field.get(generator);
      for (long word :
          state instanceof long[] words ? words : new long[] {((Number) state).longValue()}) {
        out.writeLong(word);
      }
    }
  }

  @Override
  public Object read(Kryo kryo, Input in, Class<?> type) {
    String description = (String) Objects.requireNonNull(((ValueKryo) kryo).readPart(in));
    String algorithm = description.substring(0, description.indexOf(':'));
    Object generator =
        algorithm.equals("SplittableRandom")
            ? new SplittableRandom(0)
            : RandomGeneratorFactory.of(algorithm).create(0);
    Layout layout = LAYOUTS.get(generator.getClass());
    if (!covers(generator.getClass()) || !layout.description().equals(description)) {
      throw new IllegalArgumentException(algorithm + " has other fields in this JDK");
    }
    for (RawField field : layout.fields()) {
      Object state = field.get(generator);
      if (state instanceof long[] words) {
        for (int i = 0; i < words.length; i++) {
          words[i] = in.readLong();
        }
      } else if (state instanceof Integer) {
        field.set(generator, (int) in.readLong());
      } else {
        field.set(generator, in.readLong());
      }
    }
    return generator;
  }
}
