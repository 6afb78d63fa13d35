package io.muster.runtime.codec;

import java.io.Serializable;
import java.lang.reflect.Field;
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
import java.util.Objects;
import java.util.Properties;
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
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The views in the value being written. A view whose backing collection is in the value too stays
 * attached to it, or is refused. Any other travels as a <i>snapshot</i>: an ordinary collection
 * with the same elements in the same order.
 *
 * <p>The backing collection may come later in the value than its view. So when the writer meets a
 * view of something that it has not written, it <i>surveys</i> the value, once, by writing all of
 * it to nowhere.
 */
@SuppressWarnings({"JdkObsolete", "IdentityHashMapUsage", "ReferenceEquality"}) // As the views do.
final class Views {
  /** A view that has travelled as a snapshot, and the number of an object near it. */
  private record Detached(Object view, int id) {}

  /** The JDK's hidden collections that are no views, and whose serial form loses nothing. */
  private static final Pattern WHOLE =
      Pattern.compile(
          "java\\.util\\.(Collections\\$.*|Arrays\\$.*|\\w+EnumSet|ImmutableCollections\\$List.*)");

  private static final RawField LOCKED =
      RawField.of(Collections.synchronizedCollection(List.of()).getClass(), "c");

  /** The fields by which a view's class may reach what it shows, a sublist's parent first. */
  private static final ClassValue<List<RawField>> LINKS =
      new ClassValue<>() {
        @Override
        protected List<RawField> computeValue(Class<?> type) {
          List<RawField> links = new ArrayList<>();
          for (Class<?> level = type;
              level != null && !level.isRecord();
              level = level.getSuperclass()) {
            for (Field field : level.getDeclaredFields()) {
              if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0
                  && (field.getName().startsWith("this$")
                      || Collection.class.isAssignableFrom(field.getType())
                      || Map.class.isAssignableFrom(field.getType()))) {
                links.add(field.getName().equals("parent") ? 0 : links.size(), new RawField(field));
              }
            }
          }
          return links;
        }
      };

  /** These keep their contents in a map of their own, and their views show that map. */
  private static final List<RawField> CORES =
      List.of(
          RawField.of(TreeSet.class, "m"),
          RawField.of(ConcurrentSkipListSet.class, "m"),
          RawField.of(Properties.class, "map"));

  private final ValueKryo kryo;
  @Nullable Object root;

  private final List<Detached> detached = new ArrayList<>();

  /** For each object of the value, itself, and for each core, its owner. Null before a survey. */
  private @Nullable Map<Object, Object> surveyed;

  private boolean surveying;
  private boolean tryingList;

  /** What travels for each collection behind an unmodifiable wrapper. */
  private @Nullable Map<Object, Object> standIns;

  /**
   * Makes the trial writes of {@link #staysBehind}. It remembers what it has written, so no part is
   * tried twice.
   */
  private @Nullable ValueKryo prober;

  Views(ValueKryo kryo) {
    this.kryo = kryo;
  }

  void reset() {
    root = null;
    detached.clear();
    surveyed = null;
    surveying = false;
    tryingList = false;
    standIns = null;
    if (prober != null && prober.output != null && !prober.clear()) {
      prober = null;
    }
  }

  /** Returns what the view is to be made from again, or null if it travels as a snapshot. */
  @Nullable Object attach(Object view) {
    if (view.getClass().getName().startsWith("java.util.ImmutableCollections$")
        || isOwnKeySet(view)
        || surveying) {
      return null;
    }
    Object backing = backingOf(view, this::findWritten);
    if (backing == null && !(view == root && holdsOnlyPlainValues(view))) {
      backing = backingOf(view, survey()::get);
    }
    if (backing == null) {
      detached.add(new Detached(view, kryo.references.nextId - 1));
    }
    return backing;
  }

  /**
   * Refuses a range of a sorted set in the value, which is of that set's class and not a view's.
   */
  void checkRange(Object value) {
    if ((value instanceof TreeSet || value instanceof ConcurrentSkipListSet)
        && isView(Objects.requireNonNull(coreOf(value)).getClass())) {
      detached.add(new Detached(value, kryo.references.nextId - 1));
    }
  }

  /** Throws if the value has turned out to hold the backing of a view that was cut off. */
  void verify() {
    if (detached.isEmpty()) {
      return;
    }
    Map<Object, Object> owners = new IdentityHashMap<>();
    kryo.references.objects().forEach(object -> addCore(object, owners));
    for (Detached each : detached) {
      Object core = coreOf(each.view());
      Object backing =
          backingOf(
              core != null ? core : each.view(),
              part -> owners.getOrDefault(part, findWritten(part)));
      if (backing != null) {
        throw ValueKryo.refusal(
            Refusals.detached(each.view().getClass(), backing.getClass()),
            kryo.references.pathTo(each.id()));
      }
    }
  }

  /**
   * Returns the lock to send for a synchronized view. Such a view locks the collection that it
   * shows. If that collection is not in the value, the copy locks itself instead.
   */
  Object lock(Object wrapper, Object mutex) {
    boolean travels =
        mutex != wrapper
            && !surveying
            && (findWritten(mutex) != null || (wrapper != root && survey().containsKey(mutex)));
    return travels ? mutex : wrapper;
  }

  /** Some maps and lists hand out each of their views inside a synchronized wrapper. */
  static Object withoutLock(Object view) {
    return LOCKED.field.getDeclaringClass().isInstance(view) ? LOCKED.get(view) : view;
  }

  /** Returns what a view shows, or null for anything else. */
  static @Nullable Object behind(Object view) {
    List<RawField> links = isView(view.getClass()) ? LINKS.get(view.getClass()) : List.of();
    return links.stream()
        .map(link -> link.get(view))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  /** Returns the nearest thing behind the view that is in the value or leads to such a thing. */
  private static @Nullable Object backingOf(
      Object view, Function<Object, @Nullable Object> inValue) {
    for (RawField link : LINKS.get(view.getClass())) {
      Object behind = link.get(view);
      Object found = behind == null ? null : inValue.apply(behind);
      if (found != null) {
        return found;
      } else if (behind != null
          && isView(behind.getClass())
          && backingOf(behind, inValue) != null) {
        return behind;
      }
    }
    return null;
  }

  private static boolean holdsOnlyPlainValues(Object view) {
    return view instanceof Collection<?> all
        && all.stream().allMatch(each -> each == null || Likeness.isPlain(each));
  }

  private @Nullable Object findWritten(Object object) {
    return kryo.references.idOf(object) < 0 ? null : object;
  }

  private Map<Object, Object> survey() {
    if (surveyed == null) {
      ValueKryo surveyor = kryo.spare();
      surveyor.views.surveying = true;
      try {
        surveyor.write(root, new TrialHandles(), ValueOutput.discarding());
      } catch (RuntimeException e) {
        // The real write will come to the same refusal. This throws again if memory ran out.
        Throwable unused = Refusals.causeOf(e, kryo.codec.maxDepth);
      }
      surveyed = new IdentityHashMap<>();
      for (Object object : surveyor.references.objects()) {
        // Nothing else has views, and most objects of a large value are something else.
        if (object instanceof Collection || object instanceof Map) {
          surveyed.put(object, object);
          addCore(object, surveyed);
        }
      }
    }
    return surveyed;
  }

  private static void addCore(@Nullable Object object, Map<Object, Object> owners) {
    Object core = coreOf(object);
    if (core != null) {
      owners.put(core, object);
    }
  }

  private static @Nullable Object coreOf(@Nullable Object object) {
    for (int i = 0; i < CORES.size(); i++) {
      if (CORES.get(i).field.getDeclaringClass().isInstance(object)) {
        return CORES.get(i).get(Objects.requireNonNull(object));
      }
    }
    return null;
  }

  /**
   * Tells whether the view is from {@code ConcurrentHashMap.newKeySet}. Nobody else holds the map
   * of such a set, so it travels whole.
   */
  private static boolean isOwnKeySet(Object view) {
    return view instanceof ConcurrentHashMap.KeySetView<?, ?> set
        && Boolean.TRUE.equals(set.getMappedValue());
  }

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
  Object wrapped(Class<?> wrapper, Object backing) {
    if (!wrapper.getName().contains("$Unmodifiable") || findWritten(backing) != null) {
      return backing;
    }
    Object known = standIns == null ? null : standIns.get(backing);
    if (known != null || !staysBehind(backing)) {
      return known != null ? known : backing;
    }
    Object snapshot = snapshot(backing);
    standIns = standIns != null ? standIns : new IdentityHashMap<>();
    standIns.put(backing, snapshot);
    detached.add(new Detached(backing, kryo.references.nextId - 1));
    return snapshot;
  }

  private boolean staysBehind(Object backing) {
    Class<?> type = backing.getClass();
    if (!(backing instanceof List) || JdkClasses.contains(type)) {
      return SerializerChoice.refuses(kryo, type)
          && (JdkClasses.contains(type) || isViewOfTransientState(type));
    } else if (tryingList) {
      // One try does not begin another, which on a cycle would never end.
      return true;
    }
    prober = prober != null ? prober : new ValueKryo(kryo.codec);
    prober.probing = true;
    prober.views.tryingList = true;
    prober.views.surveying = true;
    try {
      prober.write(backing, new TrialHandles(), ValueOutput.discarding());
      return false;
    } catch (RuntimeException e) {
      Throwable unused = Refusals.causeOf(e, kryo.codec.maxDepth);
      boolean unusedToo = prober.clear();
      return true;
    }
  }

  static Object snapshot(Object view) {
    String name = view.getClass().getName();
    boolean immutable = name.startsWith("java.util.ImmutableCollections$");
    if (isOwnKeySet(view)) {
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
          set instanceof ConcurrentHashMap.KeySetView<?, ?> keys
              ? ConcurrentHashMap.newKeySet(HashTableForm.bucketsOf(keys.getMap()) / 2)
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
