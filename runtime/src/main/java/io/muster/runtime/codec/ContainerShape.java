package io.muster.runtime.codec;

import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Properties;
import java.util.Queue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.Stack;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.Vector;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.PriorityBlockingQueue;
import org.jspecify.annotations.Nullable;

/**
 * The JDK's collections and maps. A public class arrives as itself; a view or a wrapper arrives as
 * the nearest public class, with its order and its guard. A constant's position is its tag.
 */
@SuppressWarnings({"JdkObsolete", "IdentityHashMapUsage"}) // The sender chose the class.
enum ContainerShape implements Shape {
  ARRAY_LIST("ArrayList"),
  LINKED_LIST("LinkedList"),
  ARRAY_DEQUE("ArrayDeque"),
  VECTOR("Vector"),
  STACK("Stack"),
  FIXED_LIST("Arrays$ArrayList"),
  HASH_SET("HashSet"),
  LINKED_SET("LinkedHashSet"),
  TREE_SET("TreeSet"),
  ENUM_SET("RegularEnumSet"),
  PRIORITY_QUEUE("PriorityQueue"),
  COPY_ON_WRITE_LIST("concurrent.CopyOnWriteArrayList"),
  COPY_ON_WRITE_SET("concurrent.CopyOnWriteArraySet"),
  CONCURRENT_SET("concurrent.ConcurrentHashMap$KeySetView"),
  SKIP_LIST_SET("concurrent.ConcurrentSkipListSet"),
  CONCURRENT_QUEUE("concurrent.ConcurrentLinkedQueue"),
  CONCURRENT_DEQUE("concurrent.ConcurrentLinkedDeque"),
  TRANSFER_QUEUE("concurrent.LinkedTransferQueue"),
  BLOCKING_QUEUE("concurrent.LinkedBlockingQueue"),
  BLOCKING_DEQUE("concurrent.LinkedBlockingDeque"),
  BLOCKING_ARRAY("concurrent.ArrayBlockingQueue"),
  BLOCKING_PRIORITY_QUEUE("concurrent.PriorityBlockingQueue"),
  HASH_MAP("HashMap"),
  LINKED_MAP("LinkedHashMap"),
  TREE_MAP("TreeMap"),
  ENUM_MAP("EnumMap"),
  IDENTITY_MAP("IdentityHashMap"),
  HASHTABLE("Hashtable"),
  PROPERTIES("Properties"),
  CONCURRENT_MAP("concurrent.ConcurrentHashMap"),
  SKIP_LIST_MAP("concurrent.ConcurrentSkipListMap"),
  UNMODIFIABLE_LIST(""),
  UNMODIFIABLE_SET(""),
  UNMODIFIABLE_SORTED_SET(""),
  UNMODIFIABLE_MAP(""),
  UNMODIFIABLE_SORTED_MAP(""),
  SYNCHRONIZED_LIST(""),
  SYNCHRONIZED_SET(""),
  SYNCHRONIZED_SORTED_SET(""),
  SYNCHRONIZED_MAP(""),
  SYNCHRONIZED_SORTED_MAP("");

  /** Free slots of array-backed queues in one value: memory that no received bytes pay for. */
  static final int MAX_SPARE_SLOTS = 1 << 20;

  private static final String PACKAGE = "java.util.";

  private final String className;

  ContainerShape(String className) {
    this.className = className;
  }

  /** Finds the shape of an instance of a JDK class. */
  static @Nullable ContainerShape of(Object value) {
    String full = value.getClass().getName();
    if (!(value instanceof Collection || value instanceof Map) || !full.startsWith(PACKAGE)) {
      return null;
    }
    String name = full.substring(PACKAGE.length());
    for (ContainerShape shape : values()) {
      if (shape.className.equals(name)) {
        return shape;
      }
    }
    if (Modifier.isPublic(value.getClass().getModifiers())) {
      return null;
    }
    for (String prefix :
        List.of(
            "ImmutableCollections$",
            "Collections$Unmodifiable",
            "Collections$Empty",
            "Collections$Singleton",
            "Collections$Copies")) {
      if (name.startsWith(prefix)) {
        return nearest(
            value,
            UNMODIFIABLE_LIST,
            UNMODIFIABLE_SET,
            UNMODIFIABLE_SORTED_SET,
            UNMODIFIABLE_MAP,
            UNMODIFIABLE_SORTED_MAP);
      }
    }
    if (name.startsWith("Collections$Synchronized")) {
      return nearest(
          value,
          SYNCHRONIZED_LIST,
          SYNCHRONIZED_SET,
          SYNCHRONIZED_SORTED_SET,
          SYNCHRONIZED_MAP,
          SYNCHRONIZED_SORTED_MAP);
    } else if (value instanceof EnumSet) {
      return ENUM_SET;
    } else if (value instanceof Queue) {
      // A last-in-first-out view has no public class that would keep its behaviour.
      return name.contains("Lifo") ? null : LINKED_LIST;
    }
    return nearest(
        value,
        ARRAY_LIST,
        LINKED_SET,
        TREE_SET,
        LINKED_MAP,
        name.startsWith("concurrent.") ? SKIP_LIST_MAP : TREE_MAP);
  }

  private static ContainerShape nearest(
      Object value,
      ContainerShape list,
      ContainerShape set,
      ContainerShape sortedSet,
      ContainerShape map,
      ContainerShape sortedMap) {
    if (value instanceof Map) {
      return value instanceof SortedMap ? sortedMap : map;
    }
    return value instanceof SortedSet ? sortedSet : value instanceof Set ? set : list;
  }

  @Override
  public void write(Encoder to, Object value) throws ReflectiveOperationException {
    switch (this) {
      case TREE_SET, SKIP_LIST_SET, UNMODIFIABLE_SORTED_SET, SYNCHRONIZED_SORTED_SET ->
          to.write(((SortedSet<?>) value).comparator());
      case TREE_MAP, SKIP_LIST_MAP, UNMODIFIABLE_SORTED_MAP, SYNCHRONIZED_SORTED_MAP ->
          to.write(((SortedMap<?, ?>) value).comparator());
      case PRIORITY_QUEUE -> to.write(((PriorityQueue<?>) value).comparator());
      case BLOCKING_PRIORITY_QUEUE -> to.write(((PriorityBlockingQueue<?>) value).comparator());
      case ENUM_SET -> to.writeClass(elementType((EnumSet<?>) value));
      case ENUM_MAP -> to.writeClass(keyType((EnumMap<?, ?>) value, to.catalog));
      case BLOCKING_QUEUE, BLOCKING_DEQUE, BLOCKING_ARRAY -> {
        int spare = ((BlockingQueue<?>) value).remainingCapacity();
        if (this == BLOCKING_ARRAY) {
          to.spareSlots = spend(to.spareSlots, spare);
        }
        to.out.writeVarInt(spare, true);
      }
      default -> {}
    }
    to.writeAll(
        value instanceof Map<?, ?> map ? keysAndValues(map) : ((Collection<?>) value).toArray());
  }

  @Override
  public Object read(Decoder from) throws ReflectiveOperationException {
    return switch (this) {
      case ARRAY_LIST -> new ArrayList<>(elements(from));
      case LINKED_LIST -> new LinkedList<>(elements(from));
      case ARRAY_DEQUE -> new ArrayDeque<>(elements(from));
      case VECTOR -> new Vector<>(elements(from));
      case STACK -> fill(new Stack<>(), from);
      case FIXED_LIST -> elements(from);
      case HASH_SET -> new HashSet<>(elements(from));
      case LINKED_SET -> new LinkedHashSet<>(elements(from));
      case TREE_SET -> fill(new TreeSet<>(order(from)), from);
      case ENUM_SET, ENUM_MAP -> readEnumContainer(from);
      case PRIORITY_QUEUE -> fill(new PriorityQueue<>(order(from)), from);
      case COPY_ON_WRITE_LIST -> new CopyOnWriteArrayList<>(elements(from));
      case COPY_ON_WRITE_SET -> new CopyOnWriteArraySet<>(elements(from));
      case CONCURRENT_SET -> fill(ConcurrentHashMap.newKeySet(), from);
      case SKIP_LIST_SET -> fill(new ConcurrentSkipListSet<>(order(from)), from);
      case CONCURRENT_QUEUE -> new ConcurrentLinkedQueue<>(elements(from));
      case CONCURRENT_DEQUE -> new ConcurrentLinkedDeque<>(elements(from));
      case TRANSFER_QUEUE -> new LinkedTransferQueue<>(elements(from));
      case BLOCKING_QUEUE, BLOCKING_DEQUE, BLOCKING_ARRAY -> readBoundedQueue(from);
      case BLOCKING_PRIORITY_QUEUE -> fill(new PriorityBlockingQueue<>(1, order(from)), from);
      case HASH_MAP -> putAll(new HashMap<>(), from);
      case LINKED_MAP -> putAll(new LinkedHashMap<>(), from);
      case TREE_MAP -> putAll(new TreeMap<>(order(from)), from);
      case IDENTITY_MAP -> putAll(new IdentityHashMap<>(), from);
      case HASHTABLE -> putAll(new Hashtable<>(), from);
      case PROPERTIES -> putAll(new Properties(), from);
      case CONCURRENT_MAP -> putAll(new ConcurrentHashMap<>(), from);
      case SKIP_LIST_MAP -> putAll(new ConcurrentSkipListMap<>(order(from)), from);
      case UNMODIFIABLE_LIST -> Collections.unmodifiableList(elements(from));
      case UNMODIFIABLE_SET -> Collections.unmodifiableSet(new LinkedHashSet<>(elements(from)));
      case UNMODIFIABLE_SORTED_SET ->
          Collections.unmodifiableNavigableSet((TreeSet<?>) TREE_SET.read(from));
      case UNMODIFIABLE_MAP -> Collections.unmodifiableMap((Map<?, ?>) LINKED_MAP.read(from));
      case UNMODIFIABLE_SORTED_MAP ->
          Collections.unmodifiableNavigableMap((TreeMap<?, ?>) TREE_MAP.read(from));
      case SYNCHRONIZED_LIST -> Collections.synchronizedList(new ArrayList<>(elements(from)));
      case SYNCHRONIZED_SET -> Collections.synchronizedSet(new LinkedHashSet<>(elements(from)));
      case SYNCHRONIZED_SORTED_SET ->
          Collections.synchronizedNavigableSet((TreeSet<?>) TREE_SET.read(from));
      case SYNCHRONIZED_MAP -> Collections.synchronizedMap((Map<?, ?>) LINKED_MAP.read(from));
      case SYNCHRONIZED_SORTED_MAP ->
          Collections.synchronizedNavigableMap((TreeMap<?, ?>) TREE_MAP.read(from));
    };
  }

  @SuppressWarnings({"unchecked", "rawtypes"}) // The enum is known only at run time.
  private Object readEnumContainer(Decoder from) throws ReflectiveOperationException {
    Class type = from.readClass();
    if (!type.isEnum()) {
      throw new IllegalArgumentException(type.getName() + " is not an enum");
    }
    return this == ENUM_SET ? fill(EnumSet.noneOf(type), from) : putAll(new EnumMap(type), from);
  }

  private Object readBoundedQueue(Decoder from) throws ReflectiveOperationException {
    int spare = from.in.readVarInt(true);
    if (this == BLOCKING_ARRAY) {
      from.spareSlots = spend(from.spareSlots, spare);
    }
    List<Object> elements = elements(from);
    int capacity = (int) Math.min(Integer.MAX_VALUE, (long) spare + elements.size());
    Queue<Object> queue =
        switch (this) {
          case BLOCKING_ARRAY -> new ArrayBlockingQueue<>(capacity);
          case BLOCKING_DEQUE -> new LinkedBlockingDeque<>(capacity);
          default -> new LinkedBlockingQueue<>(capacity);
        };
    queue.addAll(elements);
    return queue;
  }

  private static int spend(int slots, int spare) {
    if (spare < 0 || spare > slots) {
      throw new IllegalArgumentException(
          "The ArrayBlockingQueues of one value may have "
              + MAX_SPARE_SLOTS
              + " free slots at most. Send the elements in a list.");
    }
    return slots - spare;
  }

  private static List<Object> elements(Decoder from) throws ReflectiveOperationException {
    return Arrays.asList(from.readAll());
  }

  private static Object fill(Collection<Object> empty, Decoder from)
      throws ReflectiveOperationException {
    empty.addAll(elements(from));
    return empty;
  }

  private static Object putAll(Map<Object, Object> empty, Decoder from)
      throws ReflectiveOperationException {
    Object[] flat = from.readAll();
    for (int i = 0; i < flat.length; i += 2) {
      empty.put(flat[i], flat[i + 1]);
    }
    return empty;
  }

  @SuppressWarnings("unchecked") // It ordered these same elements at the sender.
  private static @Nullable Comparator<Object> order(Decoder from)
      throws ReflectiveOperationException {
    return (Comparator<Object>) from.read();
  }

  private static Object[] keysAndValues(Map<?, ?> map) {
    List<Object> flat = new ArrayList<>(2 * map.size());
    if (map instanceof Properties properties) {
      // Defaults come first, so that the map's own entries replace them.
      for (String key : properties.stringPropertyNames()) {
        flat.add(key);
        flat.add(properties.getProperty(key));
      }
    }
    map.forEach(
        (key, value) -> {
          flat.add(key);
          flat.add(value);
        });
    return flat.toArray();
  }

  private static Class<?> elementType(EnumSet<?> set) {
    EnumSet<?> some = set.isEmpty() ? EnumSet.complementOf(set) : set;
    if (some.isEmpty()) {
      throw new IllegalArgumentException("An EnumSet of an enum without constants cannot travel.");
    }
    return some.iterator().next().getDeclaringClass();
  }

  @SuppressWarnings({"unchecked", "rawtypes"}) // The wrong key is deliberate.
  private static Class<?> keyType(EnumMap<?, ?> map, Catalog catalog) {
    if (!map.isEmpty()) {
      return map.keySet().iterator().next().getDeclaringClass();
    }
    // An empty EnumMap reveals its key type only in its complaint about a key of another type.
    try {
      ((Map) map.clone()).put(ENUM_MAP, ENUM_MAP);
      return ContainerShape.class;
    } catch (ClassCastException e) {
      String complaint = String.valueOf(e.getMessage());
      return catalog.load(complaint.substring(complaint.lastIndexOf(' ') + 1));
    }
  }
}
