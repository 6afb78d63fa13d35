package io.muster.runtime.codec;

import java.io.Serializable;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.regex.Pattern;

/**
 * The collections that travel as an ordinary collection with the same elements in the same order.
 */
@SuppressWarnings({"JdkObsolete", "IdentityHashMapUsage"}) // The copy must be of the view's kind.
final class Views {
  /** The JDK's hidden collections that are no views, and whose serial form loses nothing. */
  private static final Pattern WHOLE =
      Pattern.compile(
          "java\\.util\\.(Collections\\$.*|Arrays\\$.*|\\w+EnumSet|ImmutableCollections\\$List.*)");

  private Views() {}

  /** {@code Set.of} and {@code Map.of} count too, since each JVM would give them another order. */
  static boolean isView(Class<?> type) {
    return type == ConcurrentHashMap.KeySetView.class
        || (JdkClasses.isContainer(type)
            && !Modifier.isPublic(type.getModifiers())
            && !(Serializable.class.isAssignableFrom(type)
                && WHOLE.matcher(type.getName()).matches()));
  }

  /**
   * Returns whether it is a library's view of state that its outer object rebuilds when it is read.
   * A copy of its fields would no longer show that state.
   */
  static boolean isViewOfTransientState(Class<?> type) {
    if (Serializable.class.isAssignableFrom(type)
        || !(Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type))) {
      return false;
    }
    Class<?> outer = Modifier.isStatic(type.getModifiers()) ? null : type.getEnclosingClass();
    return outer != null
        && Serializable.class.isAssignableFrom(outer)
        && Arrays.stream(outer.getDeclaredFields())
            .anyMatch(field -> Modifier.isTransient(field.getModifiers()));
  }

  /**
   * Returns what travels for the collection behind one of {@link Collections}' wrappers. Where that
   * cannot travel, and an unmodifiable wrapper shows nothing of it but its elements, those do.
   */
  static Object backing(ValueKryo kryo, Class<?> wrapper, Object backing) {
    Class<?> type = backing.getClass();
    if (!wrapper.getName().contains("$Unmodifiable")) {
      return backing;
    }
    boolean stays =
        (backing instanceof List && !JdkClasses.contains(type))
            // A probe does not probe again, which on a cycle would never end.
            ? kryo.probing || !kryo.codec.accepts(backing, new CycleCheck.LocalHandles())
            : SerializerChoice.refuses(kryo, type)
                && (JdkClasses.contains(type) || isViewOfTransientState(type));
    return stays ? snapshot(backing) : backing;
  }

  static Object snapshot(Object view) {
    String name = view.getClass().getName();
    boolean immutable = name.startsWith("java.util.ImmutableCollections$");
    if (view instanceof ConcurrentHashMap.KeySetView<?, ?> set
        && Boolean.TRUE.equals(set.getMappedValue())) {
      // This is what newKeySet makes, and its map is part of it.
      return view;
    } else if (view instanceof SortedMap<?, ?> map) {
      return map instanceof ConcurrentMap ? new ConcurrentSkipListMap<>(map) : new TreeMap<>(map);
    } else if (view instanceof Map<?, ?> map) {
      Map<?, ?> copy = new LinkedHashMap<>(map);
      return immutable ? Collections.unmodifiableMap(copy) : copy;
    } else if (view instanceof SortedSet<?> set) {
      return name.startsWith("java.util.concurrent.")
          ? new ConcurrentSkipListSet<>(set)
          : new TreeSet<>(set);
    } else if (view instanceof Set<?> set) {
      Set<Object> copy =
          set instanceof ConcurrentHashMap.KeySetView
              ? ConcurrentHashMap.newKeySet(HashTableForm.bucketsOf(set) / 2)
              : name.startsWith("java.util.IdentityHashMap$Key")
                  ? Collections.newSetFromMap(new IdentityHashMap<>())
                  : new LinkedHashSet<>();
      Object[] elements = set.toArray();
      Collections.addAll(copy, elements);
      if (copy.size() < elements.length && !name.startsWith("java.util.concurrent.")) {
        throw new IllegalArgumentException(
            name + " cannot travel: some of its elements are equal. Send them in a list.");
      }
      return immutable ? Collections.unmodifiableSet(copy) : copy;
    } else if (view instanceof Queue<?> queue) {
      return new LinkedList<>(queue);
    }
    List<?> copy = new ArrayList<>((Collection<?>) view);
    return immutable ? Collections.unmodifiableList(copy) : copy;
  }
}
