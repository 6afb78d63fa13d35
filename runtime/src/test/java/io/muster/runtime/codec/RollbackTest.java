package io.muster.runtime.codec;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.Vector;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.random.RandomGenerator;
import java.util.random.RandomGeneratorFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Steps a random state to its end, and again with rollbacks to a stored copy. At each step both
 * runs must show the same: the order of each table, each view, each constant and each random
 * number.
 */
@SuppressWarnings({"JdkObsolete", "ReferenceEquality"})
class RollbackTest {
  private static final int STATES = 60;
  private static final int STEPS = 40;
  private static final ObjectCodec CODEC = new ObjectCodec(List.of(), Copies.LOADER, 500);
  private static final List<String> ALGORITHMS =
      RandomGeneratorFactory.all()
          .filter(factory -> !factory.isStochastic())
          .map(RandomGeneratorFactory::name)
          .sorted()
          .toList();

  private static final class Phase {
    static final Phase WARM = new Phase("warm");
    static final Phase COLD = new Phase("cold");
    final String name;

    Phase(String name) {
      this.name = name;
    }
  }

  private record Spot(int x, String tag) {}

  private record Sorted(List<Integer> values) {
    Sorted {
      values = values.stream().sorted().toList();
    }
  }

  /** It hashes by identity. */
  private static final class Agent {
    final int id;
    final Set<Agent> peers;

    Agent(int id, Set<Agent> peers) {
      this.id = id;
      this.peers = peers;
    }

    @Override
    public String toString() {
      return "agent " + id;
    }
  }

  private static final class State {
    // Fields are written by name, so some views come before what they show, and some after.
    final List<Object> earlyViews = new ArrayList<>();
    final List<Map<Object, Integer>> maps = new ArrayList<>();
    final List<Object> views = new ArrayList<>();
    final Set<Object> set = new HashSet<>(2, 0.6f);
    final Set<Agent> agents = new HashSet<>();
    final List<Integer> list;
    final RandomGenerator random;
    Phase phase = Phase.WARM;
    Sorted sorted = new Sorted(List.of());

    State(Random seed) {
      random = RandomGeneratorFactory.of(pick(seed, ALGORITHMS)).create(seed.nextLong());
      list =
          pick(
              seed,
              List.of(
                  new ArrayList<>(),
                  new LinkedList<>(),
                  new Vector<>(),
                  new CopyOnWriteArrayList<>()));
      list.addAll(List.of(1, 2, 3, 4, 5, 6));
      pick(seed, List.of(earlyViews, views)).add(list.subList(1, 5).subList(1, 3));
      for (int i = 0; i < 12; i++) {
        agents.add(new Agent(i, seed.nextInt(20) == 0 ? agents : null));
      }
      for (int i = 0; i < 4; i++) {
        Map<Object, Integer> map =
            pick(
                seed,
                List.of(
                    new HashMap<>(),
                    new HashMap<>(seed.nextInt(40), 0.4f + seed.nextFloat()),
                    new LinkedHashMap<>(),
                    new Hashtable<>(),
                    new ConcurrentHashMap<>(),
                    new ConcurrentHashMap<>(seed.nextInt(100)),
                    Collections.synchronizedMap(new HashMap<>()),
                    new TreeMap<>(),
                    new ConcurrentSkipListMap<>()));
        maps.add(map);
        Map<Object, Integer> shown =
            map instanceof NavigableMap<Object, Integer> ordered && seed.nextBoolean()
                ? ordered.descendingMap().headMap(100, true)
                : seed.nextBoolean() ? map : Collections.unmodifiableMap(map);
        pick(seed, List.of(earlyViews, views))
            .add(pick(seed, List.of(shown, shown.keySet(), shown.values(), shown.entrySet())));
      }
    }

    String step() {
      for (Map<Object, Integer> map : maps) {
        int n = random.nextInt(300);
        Object key =
            map instanceof NavigableMap ? n : pick(random, List.of(n, "k" + n, new Spot(n, "s")));
        switch (random.nextInt(6)) {
          case 0 -> map.put(key, n);
          case 1 -> map.keySet().removeIf(each -> each.hashCode() % 17 == n % 17);
          case 2 -> map.computeIfAbsent(key, unused -> n);
          default -> map.merge(key, 1, Integer::sum);
        }
        set.add(key);
      }
      // A CopyOnWriteArrayList's sublist does not outlive a change of its list.
      if (!(list instanceof CopyOnWriteArrayList)) {
        list.set(random.nextInt(list.size()), random.nextInt(99));
      }
      if (random.nextInt(4) == 0) {
        phase = phase == Phase.WARM ? Phase.COLD : Phase.WARM;
      }
      sorted = new Sorted(list);
      return List.of(maps, earlyViews, views, set, phase.name, sorted, random.nextGaussian())
          .toString();
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  void aStateBehavesTheSameWithAndWithoutRollbacks(long seed) throws IOException {
    for (int round = 0; round < STATES; round++) {
      long own = seed * 1000 + round;
      State undisturbed = new State(new Random(own));
      State state = new State(new Random(own));
      String agents = state.agents.toString();
      Random deaths = new Random(-own);
      for (int step = 0; step < STEPS; step++) {
        if (deaths.nextInt(4) == 0) {
          ByteArrayOutputStream saved = new ByteArrayOutputStream();
          CODEC.writeStored(state, Handles.NONE, saved);
          String unusedLostStep = state.step();
          state =
              (State)
                  CODEC.readStored(
                      new ByteArrayInputStream(saved.toByteArray()),
                      saved.size(),
                      Handles.NONE,
                      ObjectCodec.FORMAT);
        }
        assertThat(state.step()).as("seed %d, step %d", own, step).isEqualTo(undisturbed.step());
        assertAgentsAre(state.agents, agents);
      }
    }
  }

  private static void assertAgentsAre(Collection<Agent> agents, String order) {
    assertThat(agents).hasToString(order).allMatch(agents::contains);
    assertThat(agents).allMatch(agent -> agent.peers == null || agent.peers == agents);
  }

  private static <T> T pick(RandomGenerator random, List<? extends T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
