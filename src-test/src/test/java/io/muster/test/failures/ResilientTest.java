package io.muster.test.failures;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Communicator;
import io.muster.JobFailedException;
import io.muster.MusterException;
import io.muster.Op;
import io.muster.Rank;
import io.muster.Resilient;
import io.muster.RevokedException;
import io.muster.Slice;
import io.muster.TaskFailedException;
import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import io.muster.test.failures.Deaths.InOneNodeAndTwo;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ResilientTest {
  private static final int EVERY = 5;
  private static final long STEPS = 40;
  private static final long INIT = -1;

  private final Map<Integer, Double> results = new ConcurrentHashMap<>();
  private final Map<Integer, Throwable> thrown = new ConcurrentHashMap<>();
  private final Queue<Long> stepsOfRankZero = new ConcurrentLinkedQueue<>();

  /** Called before each step, and with {@link #INIT} in {@code init}. */
  private interface Mishap {
    void before(Rank rank, long step) throws Exception;
  }

  @InOneNodeAndTwo
  void deathsInInitBetweenCheckpointsAndInTheLastStepChangeNoBit(Link link) {
    Set<List<Long>> due = ConcurrentHashMap.newKeySet();
    due.addAll(
        List.of(List.of(1L, INIT), List.of(0L, 7L), List.of(3L, 20L), List.of(2L, STEPS - 1)));

    solve(link, (rank, step) -> crashIf(rank, due.remove(List.of((long) rank.id(), step))));

    assertThat(due).isEmpty();
    assertThat(results).isEqualTo(undisturbed());
  }

  @Test
  void seededDeathsChangeNoBit() {
    Map<Integer, Double> expected = undisturbed();
    for (long seed = 0; seed < 12; seed++) {
      Random random = new Random(seed);
      Set<List<Long>> due = ConcurrentHashMap.newKeySet();
      for (long first = 0; first < STEPS; first += EVERY) {
        due.add(List.of((long) random.nextInt(4), first + random.nextInt(EVERY)));
      }
      results.clear();

      solve(
          Link.IN_JVM, (rank, step) -> crashIf(rank, due.remove(List.of((long) rank.id(), step))));

      assertThat(due).as("seed %d", seed).isEmpty();
      assertThat(results).as("seed %d", seed).isEqualTo(expected);
    }
  }

  @InOneNodeAndTwo
  void aDeathInTheMiddleOfACheckpointFallsBackToThePreviousOne(Link link) {
    AtomicBoolean due = new AtomicBoolean(true);
    try (LocalJob job = LocalJob.start(link, 2, 2)) {
      job.run(
          rank -> {
            Resilient.Step<double[]> fatal =
                (world, step, state) -> {
                  step(world, step, state);
                  if (rank.id() == 3 && step == 14 && due.getAndSet(false)) {
                    // The others have encoded their states, and wait for its size.
                    Deaths.awaitStatus(job, "ranks 0-2 [^\\n]* in Resilient.run");
                    rank.crash();
                  }
                  return state;
                };
            results.put(
                rank.id(), Resilient.run(rank, EVERY, STEPS, ResilientTest::init, fatal)[0]);
          });
    }

    List<Long> expected = new ArrayList<>(LongStream.range(0, 15).boxed().toList());
    expected.addAll(LongStream.range(10, STEPS).boxed().toList());
    assertThat(stepsOfRankZero).containsExactlyElementsOf(expected);
    assertThat(results).isEqualTo(undisturbed());
  }

  @Test
  void bothRanksOfANodeMayDieAtOnce() {
    solve(Link.SHARED_MEMORY, together(Set.of(0, 1), 12));

    assertThat(results).isEqualTo(undisturbed());
  }

  @Test
  void losingBothCopiesOfAStateIsAClearErrorOnEveryRank() {
    String error = "both copies of the state of rank 1 at step 10 are lost";

    assertThatThrownBy(() -> solve(Link.IN_JVM, together(Set.of(1, 2), 12)))
        .isInstanceOf(JobFailedException.class)
        .hasMessageContaining(error);

    assertThat(results).isEmpty();
    assertThat(thrown.values()).hasSize(4).allMatch(e -> e.getMessage().contains(error));
  }

  @InOneNodeAndTwo
  void aUsersExceptionIsNotRetried(Link link) {
    AtomicInteger tries = new AtomicInteger();
    IOException bug = new IOException("disk full");
    Mishap failing =
        (rank, step) -> {
          if (rank.id() == 2 && step == 7) {
            tries.incrementAndGet();
            throw bug;
          }
        };

    assertThatThrownBy(() -> solve(link, failing))
        .isInstanceOf(JobFailedException.class)
        .hasMessageContainingAll("rank 2", "disk full");

    assertThat(tries).hasValue(1);
    assertThat(thrown.remove(2)).isInstanceOf(TaskFailedException.class).cause().isSameAs(bug);
    assertThat(thrown.values()).hasSize(3).hasOnlyElementsOfType(RevokedException.class);
  }

  @Test
  void aDeathThatAFutureWrapsIsStillRecoveredFrom() {
    AtomicBoolean due = new AtomicBoolean(true);
    solve(
        Link.IN_JVM,
        (rank, step) -> {
          crashIf(rank, rank.id() == 1 && step == 7 && due.getAndSet(false));
          rank.world().barrierAsync().toFuture().get();
        });

    assertThat(results).isEqualTo(undisturbed());
  }

  @InOneNodeAndTwo
  void itGivesUpAfterThreeRepairsWithoutProgress(Link link) {
    AtomicInteger deaths = new AtomicInteger();
    Mishap relentless =
        (rank, step) -> crashIf(rank, rank.id() == 1 && step == 7 && deaths.incrementAndGet() > 0);

    assertThatThrownBy(() -> solve(link, relentless))
        .isInstanceOf(JobFailedException.class)
        .hasMessageContaining("3 repairs brought no new checkpoint");

    assertThat(deaths).hasValue(4);
    assertThat(thrown.keySet()).containsExactlyInAnyOrder(0, 2, 3);
  }

  /** No repair can come between these deaths, as it waits for every rank that lives. */
  private static Mishap together(Set<Integer> victims, long at) {
    CountDownLatch there = new CountDownLatch(victims.size());
    return (rank, step) -> {
      if (victims.contains(rank.id()) && step == at && !rank.isSpawned()) {
        there.countDown();
        there.await();
        rank.crash();
      }
    };
  }

  private static void crashIf(Rank rank, boolean due) {
    if (due) {
      rank.crash();
    }
  }

  private static Map<Integer, Double> undisturbed() {
    ResilientTest fresh = new ResilientTest();
    fresh.solve(Link.IN_JVM, (rank, step) -> {});
    assertThat(fresh.stepsOfRankZero).hasSize((int) STEPS);
    assertThat(fresh.results).hasSize(4);
    return new TreeMap<>(fresh.results);
  }

  private void solve(Link link, Mishap mishap) {
    try (LocalJob job = LocalJob.start(link, 2, 2)) {
      job.run(
          rank -> {
            try {
              double[] last =
                  Resilient.run(
                      rank,
                      EVERY,
                      STEPS,
                      world -> {
                        mishap.before(rank, INIT);
                        return init(world);
                      },
                      (world, step, state) -> {
                        mishap.before(rank, step);
                        return step(world, step, state);
                      });
              results.put(rank.id(), last[0]);
            } catch (MusterException e) {
              thrown.put(rank.id(), e);
              throw e;
            }
          });
    }
  }

  private static double[] init(Communicator world) {
    return new double[] {world.rank() / world.allReduce(1.5, Op.SUM)};
  }

  /** Changes its state before it communicates, so that a death leaves that state half made. */
  private double[] step(Communicator world, long step, double[] state) {
    int me = world.rank();
    if (me == 0) {
      stepsOfRankZero.add(step);
    }
    state[0] += Math.sin(state[0] + (double) step);
    double[] left = new double[1];
    world.sendReceive(Slice.of(state), (me + 1) % 4, Slice.of(left), (me + 3) % 4, 0);
    state[0] += left[0] / 3 - world.allReduce(state[0], Op.SUM) / 13;
    return state;
  }
}
