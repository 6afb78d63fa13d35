package io.muster.test.containment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Barrier;
import io.muster.Communicator;
import io.muster.Event;
import io.muster.Job;
import io.muster.MusterException;
import io.muster.UserEvent;
import io.muster.bootstrap.Muster;
import io.muster.test.launch.Launch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Values from a tenth of the heap to more than all of it, by every route between two JVMs. */
class CappedHeapTest {
  private static final String NO_HEAP =
      "(?s).*rank [01] has no heap for a value of \\d{7,} bytes.*";

  @Test
  void aValueArrivesOrFailsItsOneOperationAndNoRankDies() {
    send("-J-XX:+UseSerialGC", "10", "120");
  }

  @Tag("soak")
  @Timeout(600)
  @ParameterizedTest
  @ValueSource(strings = {"Serial", "G1", "Parallel"})
  void theSameAtEverySizeUnderEachCollector(String collector) {
    send(
        "-J-XX:+Use" + collector + "GC",
        "10",
        "20",
        "30",
        "40",
        "50",
        "60",
        "70",
        "80",
        "95",
        "120");
  }

  private static void send(String collector, String... percents) {
    try (Launch job =
        Launch.run(Routes.class, "-n", "2", "-J-Xmx40m", collector).args(percents).start()) {
      assertThat(job.awaitExit(Duration.ofMinutes(9))).as("the exit status%s", job).isZero();
      assertThat(job.stderr()).isEmpty();
      for (Route route : Route.values()) {
        assertThat(job.stdout())
            .contains(
                route + " 10%: arrived",
                route + " 120%: failed",
                route + " to a full heap: failed");
      }
    }
  }

  /** Each takes a value from rank 0 to rank 1, and returns the copy if this rank gets one. */
  private enum Route {
    MESSAGE(
        (world, value) -> {
          if (world.rank() == 1) {
            return world.receiveObject(Blob.class, 0, 0).value();
          }
          world.sendObject(value, 1, 0);
          return null;
        }),
    ASYNC_MESSAGE(
        (world, value) -> {
          if (world.rank() == 1) {
            return world.receiveObjectAsync(Blob.class, 0, 0).await().value();
          }
          world.sendObjectAsync(value, 1, 0).await();
          return null;
        }),
    TASK_ARGUMENT(
        (world, value) -> {
          int bytes = value.bytes();
          if (world.rank() == 0) {
            assertThat(world.submit(1, there -> value.isCopyOf(new Blob(bytes))).await()).isTrue();
          }
          return null;
        }),
    CAPTURED_VALUE(
        (world, value) -> {
          int bytes = value.bytes();
          if (world.rank() == 0) {
            Event<Blob> input = Event.all(List.of()).map(nothing -> value);
            assertThat(world.submit(1, there -> input.await().isCopyOf(new Blob(bytes))).await())
                .isTrue();
          }
          return null;
        }),
    TASK_RESULT(
        (world, value) -> {
          int bytes = value.bytes();
          return world.rank() == 1 ? world.submit(0, there -> new Blob(bytes)).await() : null;
        }),
    USER_EVENT(
        (world, value) -> {
          try (UserEvent<Blob> own = world.newEvent()) {
            UserEvent<Blob> event = world.broadcastObject(own, 1);
            if (world.rank() == 1) {
              return own.await();
            }
            event.trigger(value);
            return null;
          }
        }),
    BARRIER_ARRIVAL(
        (world, value) -> {
          // Rank 1 is the owner here.
          try (Communicator reversed = world.split(0, -world.rank());
              Barrier<Blob> barrier = reversed.newBarrier(2, new Blob(0), (sum, next) -> sum)) {
            barrier.arriveAndAwait(world.rank() == 0 ? value : new Blob(0));
            return null;
          }
        }),
    BARRIER_RESULT(
        (world, value) -> {
          try (Barrier<Blob> barrier = world.newBarrier(1, new Blob(0), (sum, next) -> value)) {
            return world.rank() == 1 ? barrier.arriveAndAwait(new Blob(0)) : null;
          }
        }),
    BROADCAST((world, value) -> world.broadcastObject(value, 0)),
    GATHER(
        (world, value) ->
            world.gatherObject(ofRankZero(world, value), 1).stream().findFirst().orElse(null)),
    ALL_GATHER((world, value) -> world.allGatherObject(ofRankZero(world, value)).get(0)),
    SCATTER(
        (world, value) -> atRankOne(world, world.scatterObject(List.of(new Blob(0), value), 0))),
    ALL_TO_ALL(
        (world, value) ->
            atRankOne(
                world,
                world.allToAllObject(List.of(new Blob(0), ofRankZero(world, value))).get(0))),
    ALL_REDUCE(
        (world, value) ->
            world.allReduceObject(world.rank() == 1 ? value : new Blob(0), (left, right) -> right));

    @SuppressWarnings("ImmutableEnumChecker") // The routes hold no state.
    final BiFunction<Communicator, Blob, Blob> carry;

    Route(BiFunction<Communicator, Blob, Blob> carry) {
      this.carry = carry;
    }

    /** Tells whether both ranks make a call that the value's size concerns. */
    boolean hasTwoEnds() {
      return !List.of(TASK_ARGUMENT, CAPTURED_VALUE, TASK_RESULT, BARRIER_RESULT).contains(this);
    }

    private static Blob ofRankZero(Communicator world, Blob value) {
      return world.rank() == 0 ? value : new Blob(0);
    }

    private static Blob atRankOne(Communicator world, Blob value) {
      return world.rank() == 1 ? value : null;
    }
  }

  public static final class Routes {
    private static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();
    private static final List<byte[]> BALLAST = new ArrayList<>();

    private Routes() {}

    public static void main(String[] percents) {
      Muster.run(
          rank -> {
            for (Route route : Route.values()) {
              for (String percent : percents) {
                attempt(rank.world(), route, Integer.parseInt(percent), percent + "%");
              }
            }
            for (long bytes = 0; rank.id() == 1 && bytes < HEAP_BYTES * 6 / 10; bytes += 50_000) {
              BALLAST.add(new byte[50_000]);
            }
            for (Route route : Route.values()) {
              attempt(rank.world(), route, 45, "to a full heap");
            }
          });
    }

    private static void attempt(Communicator world, Route route, int percent, String label) {
      Blob value = new Blob(HEAP_BYTES * percent / 100);
      world.barrier();
      String failure = null;
      try {
        Blob copy = route.carry.apply(world, value);
        assertThat(copy == null || copy.isCopyOf(value))
            .as("%s %s is intact", route, label)
            .isTrue();
      } catch (MusterException e) {
        assertThat(e).as("%s %s", route, label).hasMessageMatching(NO_HEAP);
        failure = e.getMessage();
      }
      List<String> failures = world.allGatherObject(failure);
      if (route.hasTwoEnds() && (percent > 100 || !label.endsWith("%"))) {
        assertThat(failures).as("%s %s", route, label).doesNotContainNull();
      }
      if (world.rank() == 0) {
        boolean arrived = failures.stream().allMatch(Objects::isNull);
        System.out.println(route + " " + label + ": " + (arrived ? "arrived" : "failed"));
      }
    }
  }

  @Test
  void aCallWhoseTaskOrResultsDoNotFitFailsAloneAndFloodsAreSlowed() {
    Launch jvm = Launch.java(Calls.class, "-Xmx96m").finish(0);
    assertThat(jvm.stdout()).isEqualTo("done\n");
  }

  public static final class Calls {
    private Calls() {}

    public static void main(String[] args) {
      long heapBytes = Runtime.getRuntime().maxMemory();
      Blob tooLarge = new Blob(2 * heapBytes);
      try (Job job = Muster.builder().ranks(1).start()) {
        assertThatThrownBy(() -> job.call(rank -> tooLarge.bytes()))
            .hasMessageContaining("JVM 0 has no heap");
        assertThatThrownBy(() -> job.call(rank -> new Blob(2 * heapBytes)))
            .hasMessageContaining("rank 0 has no heap");
        assertThatThrownBy(() -> job.call(rank -> new Blob(heapBytes / 2)))
            .hasMessageContaining("JVM 0 has no heap");
        assertThat(
                job.call(rank -> new Blob(heapBytes / 10))
                    .get(0)
                    .isCopyOf(new Blob(heapBytes / 10)))
            .isTrue();
        job.run(
            rank -> {
              byte[] block = new byte[1 << 20];
              List<Event<Integer>> tasks = new ArrayList<>();
              for (int i = 0; i < 200; i++) {
                tasks.add(
                    rank.world()
                        .submit(
                            0,
                            there -> {
                              Thread.sleep(5);
                              return block.length;
                            }));
              }
              Event.all(tasks).await();
            });
      }
      System.out.println("done");
    }
  }
}
