package io.muster.runtime.resilient;

import io.muster.runtime.checkpoint.Captures;
import io.muster.runtime.codec.Handle;
import java.io.File;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the plain values that a loop's functions hold, nearest first.
 *
 * <p>A value that is reached through final fields alone cannot change, so a replacement that calls
 * the same loop finds the same value. The first {@value #MAX_CAPTURES} of those are the {@link
 * Captures}. All other values, such as the elements of arrays, may have been changed by steps that
 * a replacement never runs. They add up to one hash, the {@link #contents}. A reading of a clock
 * counts for neither, as it differs in every process.
 */
final class CaptureScan {
  private static final int MAX_CAPTURES = 64;

  /** The scan visits no more objects and elements than this, however much the functions hold. */
  private static final int MAX_VISITS = 4096;

  /** Of a longer array or list, this many are sampled. */
  private static final int MAX_ELEMENTS = 256;

  private static final int MAX_DEPTH = 5;

  private static final Set<Class<?>> PLAIN =
      Set.of(
          Boolean.class,
          Byte.class,
          Character.class,
          Short.class,
          Integer.class,
          Long.class,
          Float.class,
          Double.class,
          String.class,
          BigInteger.class,
          BigDecimal.class,
          Duration.class,
          Instant.class,
          LocalDate.class,
          File.class,
          URI.class,
          UUID.class);

  private static final ClassValue<List<Field>> FIELDS =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          return Stream.<Class<?>>iterate(type, CaptureScan::isTheProgramsOwn, Class::getSuperclass)
              .flatMap(level -> Stream.of(level.getDeclaredFields()))
              .filter(field -> !Modifier.isStatic(field.getModifiers()) && field.trySetAccessible())
              .sorted(Comparator.comparing(Field::getName))
              .toList();
        }
      };

  private enum Reach {
    DIRECT,
    FINAL,
    MUTABLE
  }

  private record Found(@Nullable Object value, long path, Reach reach, int depth) {}

  private final Predicate<Object> isClockReading;
  private final boolean withContents;
  private final ArrayDeque<Found> queue = new ArrayDeque<>();
  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
  private final List<Long> captures = new ArrayList<>();
  private long contents;
  private int visits;

  /** Without {@code withContents}, it looks at nothing that can change. */
  CaptureScan(List<Object> functions, Predicate<Object> isClockReading, boolean withContents) {
    this.isClockReading = isClockReading;
    this.withContents = withContents;
    for (int i = 0; i < functions.size(); i++) {
      queue.add(new Found(functions.get(i), i, Reach.DIRECT, 0));
    }
    while (!queue.isEmpty()) {
      visit(queue.poll());
    }
  }

  Captures captures() {
    return Captures.of(captures.stream().mapToLong(Long::longValue));
  }

  long contents() {
    return contents;
  }

  private void visit(Found found) {
    Object value = found.value();
    if (value == null || isPlain(value)) {
      if (value == null || !isClockReading.test(value)) {
        add(found, value instanceof Enum<?> constant ? constant.name() : String.valueOf(value));
      }
    } else if (found.depth() == MAX_DEPTH || value instanceof Handle || !seen.add(value)) {
      return;
    } else if (value.getClass().isArray()) {
      int length = Array.getLength(value);
      follow(found, length, -1, Reach.MUTABLE);
      sample(length).forEach(i -> follow(found, Array.get(value, (int) i), i, Reach.MUTABLE));
    } else if (isTheProgramsOwn(value.getClass())) {
      visitFields(found, value);
    } else if (value instanceof Optional<?> optional) {
      follow(found, optional.orElse(null), 0, Reach.DIRECT);
    } else if (value.getClass().getPackageName().equals("java.util")) {
      visitCollection(found, value);
    }
  }

  private void visitFields(Found found, Object object) {
    Class<?> type = object.getClass();
    boolean transparent = found.depth() == 0 || type.isHidden() || type.isRecord();
    if (!type.isHidden() && !type.isAnonymousClass()) {
      add(found, type.getSimpleName());
    }
    for (Field field : FIELDS.get(type)) {
      Reach reach =
          !Modifier.isFinal(field.getModifiers())
              ? Reach.MUTABLE
              : transparent ? Reach.DIRECT : Reach.FINAL;
      try {
        follow(found, field.get(object), hash(field.getName()), reach);
      } catch (IllegalAccessException e) {
        throw new AssertionError(e);
      }
    }
  }

  private void visitCollection(Found found, Object collection) {
    boolean immutable = collection.getClass().getName().contains("ImmutableCollections");
    if (!immutable && !withContents) {
      return;
    }
    try {
      if (collection instanceof List<?> list) {
        Reach reach = immutable ? Reach.DIRECT : Reach.MUTABLE;
        follow(found, list.size(), -1, reach);
        sample(list.size()).forEach(i -> follow(found, list.get((int) i), i, reach));
      } else if (collection instanceof Map<?, ?> map && map.size() <= MAX_ELEMENTS) {
        // A map or a set may have another order in another process. The contents are a sum, so that
        // does not matter.
        for (Map.Entry<?, ?> entry : map.entrySet()) {
          Object key = entry.getKey();
          follow(found, entry.getValue(), isPlain(key) ? hash(key.toString()) : 0, Reach.MUTABLE);
        }
      } else if (collection instanceof Set<?> set && set.size() <= MAX_ELEMENTS) {
        set.forEach(element -> follow(found, element, 0, Reach.MUTABLE));
      }
    } catch (RuntimeException expected) {
      // Another thread is changing it, so it is no part of what identifies this loop.
    }
  }

  private static LongStream sample(long length) {
    long count = Math.min(length, MAX_ELEMENTS);
    return LongStream.range(0, count).map(i -> i * length / count);
  }

  private void follow(Found from, @Nullable Object value, long step, Reach reach) {
    Reach weakest = reach.compareTo(from.reach()) > 0 ? reach : from.reach();
    if ((withContents || weakest != Reach.MUTABLE) && visits++ < MAX_VISITS) {
      queue.add(new Found(value, mix(from.path(), step), weakest, from.depth() + 1));
    }
  }

  private void add(Found found, String text) {
    if (found.reach() != Reach.MUTABLE && captures.size() < MAX_CAPTURES) {
      captures.add(Captures.entry(found.path(), hash(text), found.reach() == Reach.DIRECT));
    } else {
      contents += mix(found.path(), hash(text));
    }
  }

  private static boolean isPlain(@Nullable Object value) {
    return value != null
        && (PLAIN.contains(value.getClass()) || value instanceof Enum || value instanceof Path);
  }

  private static boolean isTheProgramsOwn(@Nullable Class<?> type) {
    ClassLoader loader = type == null ? null : type.getClassLoader();
    return type != null
        && loader != null
        && !loader.equals(ClassLoader.getPlatformClassLoader())
        && !LoopCall.isMusters(type.getName());
  }

  /** These hashes are stored, so they must never change. */
  static long hash(String text) {
    long hash = text.length();
    for (int i = 0; i < text.length(); i++) {
      hash = mix(hash, text.charAt(i));
    }
    return hash;
  }

  private static long mix(long hash, long next) {
    long mixed = (hash + 0x9e3779b97f4a7c15L) * 0xbf58476d1ce4e5b9L + next;
    mixed = (mixed ^ (mixed >>> 31)) * 0x94d049bb133111ebL;
    return mixed ^ (mixed >>> 29);
  }
}
