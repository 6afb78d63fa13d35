package io.muster.runtime.barrier;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.runtime.barrier.BarrierMessage.Adjust;
import io.muster.runtime.barrier.BarrierMessage.Arrive;
import io.muster.runtime.barrier.BarrierMessage.Broken;
import io.muster.runtime.barrier.BarrierMessage.Close;
import io.muster.runtime.barrier.BarrierMessage.Died;
import io.muster.runtime.barrier.BarrierMessage.Release;
import io.muster.runtime.barrier.BarrierMessage.Retire;
import io.muster.runtime.barrier.BarrierMessage.ToOwner;
import io.muster.runtime.barrier.BarrierMessage.Trigger;
import io.muster.runtime.barrier.BarrierState.Effect;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.event.Failure;
import io.muster.runtime.event.Result;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The owner's state machine alone. Values are texts, and the reducer joins them. */
class BarrierStateTest {
  private static final int ID = 7;

  private final List<String> results = new ArrayList<>();
  private final List<Trigger> triggers = new ArrayList<>();
  private final List<Broken> breaks = new ArrayList<>();
  private BarrierState barrierState;
  private long calls;

  @ParameterizedTest
  @ValueSource(ints = {255, 256, 257, 343})
  void theLastArrivalReleasesTheWholeBacklogAndNothingComesSooner(int backlog) {
    open(6, 6, 1 << 20);
    for (int generation = 0; generation < 40 + backlog; generation++) {
      for (int rank = 0; rank < 6; rank++) {
        if (generation != 40 || rank != 5) {
          arrive(rank, generation, rank == 5 ? "@" + generation : "" + rank);
        }
      }
    }
    assertThat(results).hasSize(40);

    arrive(5, 40, "@40");

    assertThat(results)
        .isEqualTo(IntStream.range(0, 40 + backlog).mapToObj(g -> "01234@" + g).toList());
  }

  @Test
  void anyOrderOfDeliveryFoldsByRankAndThenByCall() {
    record Delivery(int rank, Arrive arrive) {}
    for (int seed = 0; seed < 100; seed++) {
      results.clear();
      open(3, 6, 1 << 20);
      List<Delivery> deliveries = new ArrayList<>();
      for (int i = 0; i < 10 * 6; i++) {
        Result value = text("abcdef".substring(i % 6, i % 6 + 1));
        deliveries.add(new Delivery(i % 6 / 2, new Arrive(ID, i / 6, i, value, -1)));
      }
      Collections.shuffle(deliveries, new Random(seed));
      deliveries.forEach(delivery -> feed(delivery.rank(), delivery.arrive()));
      assertThat(results).as("seed %d", seed).isEqualTo(Collections.nCopies(10, "abcdef"));
    }
  }

  @Test
  void aBacklogOfLargeResultsIsStreamedInSeveralTriggers() {
    open(1, 1, 1 << 30);
    for (int generation = 19; generation >= 0; generation--) {
      arrive(0, generation, "x".repeat(100_000));
    }
    assertThat(results).hasSize(20);
    assertThat(triggers).allSatisfy(one -> assertThat(one.results()).hasSizeLessThan(4));
  }

  @Test
  void anAdjustmentHoldsForItsGenerationOnly() {
    open(2, 2, 1 << 20);
    assertThat(adjust(0, 1)).isNull();
    assertThat(adjust(2, -2)).isNull();
    arrive(0, 0, "a");
    arrive(1, 0, "c");
    assertThat(results).isEmpty();
    arrive(0, 0, "b");
    arrive(0, 1, "d");
    arrive(1, 1, "e");
    assertThat(results).containsExactly("abc", "de", "");
  }

  @Test
  void anAdjustmentThatComesTooLateIsRefusedAndHarmsNothing() {
    open(2, 2, 1 << 20);
    arrive(0, 0, "a");
    assertThat(adjust(0, -2).message()).contains("has 1 arrivals", "cannot need 0");
    arrive(1, 0, "b");
    assertThat(adjust(0, 1).message()).contains("generation 0", "complete");
    assertThat(results).containsExactly("ab");
    assertThat(breaks).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 5})
  void aSurplusArrivalBreaksEveryUnfinishedGenerationOnce(int generation) {
    open(2, 1, 1 << 20);
    arrive(0, 0, "a");
    arrive(0, 5, "b");
    arrive(1, generation, "surplus");
    arrive(1, generation, "another");
    arrive(0, 1, "too late");

    assertThat(results).containsExactly("a");
    assertThat(breaks).hasSize(1);
    assertThat(breaks.get(0).first()).isEqualTo(1);
    assertThat(breaks.get(0).failure().type()).isEqualTo(Failure.Type.MISMATCH);
    assertThat(breaks.get(0).failure().message()).contains("rank 1", "generation " + generation);
  }

  @Test
  void aFailedArrivalFailsItsGenerationOnly() {
    open(2, 2, 1 << 20);
    feed(0, new Arrive(ID, 0, 0, Result.refused("no input"), -1));
    arrive(1, 0, "a");
    arrive(0, 1, "b");
    arrive(1, 1, "c");
    assertThat(results).containsExactly("failed: no input", "bc");
  }

  @Test
  void theLimitOnResultsNamesTheRankThatHasNotReleased() {
    open(3, 1, 4096);
    feed(0, new Release(ID, Long.MAX_VALUE));
    feed(1, new Close(ID));
    for (int generation = 0; generation < 1000; generation++) {
      arrive(0, generation, "value");
      feed(2, new Release(ID, Math.min(generation, 499)));
    }
    assertThat(results).hasSizeBetween(500, 600);
    assertThat(breaks).hasSize(1);
    assertThat(breaks.get(0).failure().message())
        .contains("muster.barrier-bytes", "rank 2 has not released generation 500");
  }

  @Test
  void theLimitOnEarlyArrivalsNamesTheRankThatHasNotArrived() {
    open(2, 2, 4096);
    for (int generation = 0; generation < 1000; generation++) {
      arrive(0, generation, "value");
    }
    assertThat(breaks).hasSize(1);
    assertThat(breaks.get(0).failure().message()).contains("generation 0", "rank 1 lags");
  }

  @Test
  void oneValueMayExceedTheLimit() {
    open(1, 1, 1024);
    for (int generation = 0; generation < 3; generation++) {
      feed(0, new Arrive(ID, generation, generation, text("x".repeat(5000)), generation - 1));
    }
    assertThat(results).hasSize(3);
    assertThat(breaks).isEmpty();
  }

  @Test
  void afterADeathEachSurvivorIsToldDirectlyWhatItHasNotReleased() {
    open(3, 1, 1 << 20);
    IntStream.range(0, 4).forEach(generation -> arrive(0, generation, "v" + generation));
    feed(0, new Release(ID, 100));
    feed(2, new Release(ID, 1));
    Failure death = Failure.of(Failure.Type.RANK_FAILED, "rank 1 is dead");

    List<Effect> effects = barrierState.on(1, new Died(ID, death));

    List<Result> unreleased =
        List.of(triggers.get(2).results().get(0), triggers.get(3).results().get(0));
    assertThat(effects)
        .containsExactly(
            new Effect.Tell(0, new Broken(ID, 4, death)),
            new Effect.Tell(2, new Trigger(ID, 2, unreleased)),
            new Effect.Tell(2, new Broken(ID, 4, death)));
  }

  @Test
  void itRetiresWhenTheLastMemberHasClosed() {
    open(2, 2, 1 << 20);
    assertThat(barrierState.on(1, new Close(ID))).isEmpty();
    assertThat(barrierState.on(1, new Close(ID))).isEmpty();
    assertThat(barrierState.on(0, new Close(ID)))
        .containsExactly(new Effect.Spread(new Retire(ID)));
  }

  private void open(int members, int arrivals, long limitBytes) {
    barrierState =
        new BarrierState(
            ID,
            members,
            arrivals,
            limitBytes,
            values ->
                text(values.stream().map(BarrierStateTest::read).collect(Collectors.joining())));
  }

  private void arrive(int rank, long generation, String value) {
    feed(rank, new Arrive(ID, generation, calls++, text(value), -1));
  }

  private Failure adjust(long generation, int delta) {
    return ((Effect.Reply) feed(0, new Adjust(ID, 1, generation, delta)).get(0)).result().failure();
  }

  private List<Effect> feed(int rank, ToOwner message) {
    List<Effect> effects = barrierState.on(rank, message);
    for (Effect effect : effects) {
      if (effect instanceof Effect.Spread spread) {
        if (spread.message() instanceof Trigger trigger) {
          assertThat(trigger.first()).as("results leave in order").isEqualTo(results.size());
          triggers.add(trigger);
          trigger.results().forEach(result -> results.add(read(result)));
        } else if (spread.message() instanceof Broken broken) {
          breaks.add(broken);
        }
      }
    }
    return effects;
  }

  private static Result text(String text) {
    return Result.of(Pieces.of(text.getBytes(UTF_8)));
  }

  private static String read(Result result) {
    return result.failure() != null
        ? "failed: " + result.failure().message()
        : new String(result.value().toArray(), UTF_8);
  }
}
