package io.muster.runtime.codec;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Date;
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
import java.util.NavigableMap;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Properties;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.Stack;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.Vector;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Builds random graphs of the JDK's collections, and does the same things to each graph and to its
 * copy. Whatever one answers or throws, the other must.
 */
@SuppressWarnings({"JdkObsolete", "JavaUtilDate", "IdentityHashMapUsage", "unchecked"})
class RandomGraphTest {
  private static final int GRAPHS = 150;
  private static final Comparator<Object> CASELESS =
      (Comparator<Object> & Serializable) (a, b) -> a.toString().compareToIgnoreCase(b.toString());

  private record Pair(Object left, Object right) {}

  private static final class Cell {
    Object content;
  }

  /** The nodes can be changed; the views are only read, and must follow them. */
  private record Graph(List<Object> nodes, List<Object> views) {}

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4})
  void aCopyBehavesAsItsOriginal(long seed) {
    for (int round = 0; round < GRAPHS; round++) {
      long own = seed * 1000 + round;
      Graph original = build(new Random(own));
      Graph copy = Copies.of(original);
      assertThat(exercise(copy, new Random(own)))
          .as("seed %d", own)
          .isEqualTo(exercise(original, new Random(own)));
    }
  }

  private static Graph build(Random random) {
    List<Object> nodes = new ArrayList<>();
    Cell root = new Cell();
    nodes.add(root);
    for (int count = 0; count < 12; count++) {
      Supplier<Object> part = () -> random.nextInt(3) == 0 ? pick(random, nodes) : value(random);
      nodes.add(
          switch (random.nextInt(7)) {
            case 0, 1 -> map(random, part);
            case 2, 3 -> collection(random, part);
            case 4 ->
                pick(
                    random,
                    List.of(
                        new Pair(part.get(), part.get()),
                        Optional.of(part.get()),
                        new Object[] {part.get()},
                        List.of(part.get()),
                        Map.of(key(random), part.get(), -1, 0),
                        Arrays.asList(part.get(), null),
                        new AtomicReference<>(part.get())));
            default -> wrap(random, pick(random, nodes));
          });
    }
    root.content = pick(random, nodes);
    List<Object> views = new ArrayList<>();
    for (Object node : nodes) {
      if (node instanceof NavigableMap<?, ?> map) {
        views.add(pick(random, List.of(map.descendingMap(), map.descendingKeySet())));
      } else if (node instanceof Map<?, ?> map) {
        views.add(pick(random, List.of(map.keySet(), map.values())));
      } else if (node instanceof List<?> list) {
        views.add(list.subList(list.size() / 2, list.size()));
      }
    }
    return new Graph(nodes, views);
  }

  private static Map<Object, Object> map(Random random, Supplier<Object> part) {
    Map<Object, Object> map =
        pick(
            random,
            List.of(
                new HashMap<>(),
                new HashMap<>(1 + random.nextInt(500), 0.5f),
                new LinkedHashMap<>(),
                new LinkedHashMap<>(4, 0.75f, true),
                new TreeMap<>(CASELESS),
                new Hashtable<>(),
                new Properties(),
                new ConcurrentHashMap<>(),
                new ConcurrentSkipListMap<>(CASELESS.reversed())));
    for (int count = 1 + random.nextInt(60); count > 0; count--) {
      map.put(key(random), part.get());
    }
    int kept = 1 + random.nextInt(5);
    map.keySet().removeIf(key -> key.hashCode() % kept != 0);
    return map;
  }

  private static Collection<Object> collection(Random random, Supplier<Object> part) {
    boolean keyed = random.nextBoolean();
    Collection<Object> collection =
        keyed
            ? pick(
                random,
                List.of(
                    new HashSet<>(),
                    new LinkedHashSet<>(),
                    new TreeSet<>(CASELESS),
                    new PriorityQueue<>(CASELESS),
                    new PriorityBlockingQueue<>(1, CASELESS),
                    ConcurrentHashMap.newKeySet(),
                    new CopyOnWriteArraySet<>(),
                    new ConcurrentSkipListSet<>(CASELESS),
                    Collections.newSetFromMap(new ConcurrentHashMap<>()),
                    Collections.newSetFromMap(new TreeMap<>(CASELESS))))
            : pick(
                random,
                List.of(
                    new ArrayList<>(),
                    new LinkedList<>(),
                    new ArrayDeque<>(),
                    new Vector<>(),
                    new Stack<>(),
                    new CopyOnWriteArrayList<>(),
                    new ConcurrentLinkedQueue<>(),
                    new ArrayBlockingQueue<>(41),
                    new LinkedBlockingDeque<>(41),
                    Collections.asLifoQueue(new ArrayDeque<>())));
    for (int count = 1 + random.nextInt(40); count > 0; count--) {
      collection.add(keyed ? key(random) : part.get());
    }
    int kept = keyed ? 1 + random.nextInt(5) : 1;
    collection.removeIf(key -> kept > 1 && key.hashCode() % kept != 0);
    return collection;
  }

  private static Object wrap(Random random, Object node) {
    if (node instanceof NavigableMap<?, ?> map && random.nextBoolean()) {
      return pick(
          random,
          List.of(
              Collections.unmodifiableNavigableMap(map), Collections.synchronizedSortedMap(map)));
    } else if (node instanceof Map<?, ?> map) {
      return pick(
          random, List.of(Collections.unmodifiableMap(map), Collections.synchronizedMap(map)));
    } else if (node instanceof List<?> list && random.nextBoolean()) {
      return pick(
          random, List.of(Collections.unmodifiableList(list), Collections.synchronizedList(list)));
    } else if (node instanceof Set<?> set && random.nextBoolean()) {
      return pick(
          random, List.of(Collections.unmodifiableSet(set), Collections.synchronizedSet(set)));
    } else if (node instanceof Collection<?> all) {
      return pick(
          random,
          List.of(
              Collections.unmodifiableCollection(all),
              Collections.synchronizedCollection(all),
              Collections.checkedCollection((Collection<Object>) all, Object.class)));
    }
    return Collections.singletonList(node);
  }

  private static Object key(Random random) {
    int n = random.nextInt(300);
    return pick(random, List.of(n, n * 7919L, "k" + n % 40, "K" + n % 40));
  }

  private static Object value(Random random) {
    long n = random.nextInt();
    return pick(
        random,
        List.of(
            key(random),
            BigDecimal.valueOf(n, 2),
            new UUID(n, 1),
            Instant.ofEpochMilli(n),
            new Date(n),
            BitSet.valueOf(new long[] {n}),
            EnumSet.of(TimeUnit.DAYS),
            random.nextDouble()));
  }

  private static <T> T pick(Random random, List<? extends T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static List<String> exercise(Graph graph, Random random) {
    Map<Object, Integer> names = new IdentityHashMap<>();
    graph.nodes().forEach(node -> names.putIfAbsent(node, names.size()));
    List<String> answers = new ArrayList<>();
    graph.views().forEach(view -> answers.add(show(view, names)));
    for (int step = 0; step < 120; step++) {
      Object node = pick(random, graph.nodes());
      Object key = key(random);
      int action = random.nextInt(4);
      try {
        answers.add(name(act(node, action, key), names));
      } catch (UnsupportedOperationException | IllegalStateException e) {
        answers.add(e.getClass().getName());
      }
      if (step % 40 == 0 || step == 119) {
        graph.nodes().forEach(each -> answers.add(show(each, names)));
        // A sublist does not outlive a change to the size of its list.
        graph.views().stream()
            .filter(view -> !(view instanceof List))
            .forEach(view -> answers.add(show(view, names)));
      }
    }
    return answers;
  }

  private static Object act(Object node, int action, Object key) {
    if (node instanceof Map<?, ?> map) {
      return action == 0
          ? map.get(key)
          : action == 1 ? map.remove(key) : ((Map<Object, Object>) map).put(key, action);
    } else if (node instanceof Queue<?> queue && action == 1) {
      return queue.poll();
    } else if (node instanceof Collection<?> all) {
      return action == 0
          ? all.contains(key)
          : action == 1 ? all.remove(key) : ((Collection<Object>) all).add(key);
    }
    return null;
  }

  /** Shows one level, and names the nodes below, so that sharing is compared too. */
  private static String show(Object node, Map<Object, Integer> names) {
    List<Object> parts = new ArrayList<>();
    if (node instanceof Map<?, ?> map) {
      map.forEach((key, value) -> Collections.addAll(parts, key, value));
    } else if (node instanceof Collection<?> all) {
      parts.addAll(all);
    } else if (node instanceof Pair pair) {
      Collections.addAll(parts, pair.left(), pair.right());
    } else {
      parts.add(
          node instanceof Cell cell
              ? cell.content
              : node instanceof Optional<?> one
                  ? one.get()
                  : node instanceof Object[] array ? array[0] : ((AtomicReference<?>) node).get());
    }
    return parts.stream().map(part -> name(part, names)).toList().toString();
  }

  private static String name(Object part, Map<Object, Integer> names) {
    return names.containsKey(part)
        ? "#" + names.get(part)
        : part == null ? "null" : part.getClass().getSimpleName() + " " + part;
  }
}
