package io.muster.test.checkpoints;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Op;
import io.muster.Rank;
import io.muster.Resilient;
import io.muster.Task;
import io.muster.test.LocalJob;
import io.muster.test.launch.Commands;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Loops inside a service's calls. */
class CallLoopTest extends Jobs {
  private static final AtomicLong DATA = new AtomicLong();
  private static final Queue<Long> STEPS = new ConcurrentLinkedQueue<>();
  private static volatile Mishap mishap;

  private interface Mishap {
    void before(Rank rank, long step) throws Exception;
  }

  private record Total(String name, String directory) implements Task<Long> {
    @Override
    public Long call(Rank rank) {
      Resilient.Loop<Long> loop = Resilient.from(world -> 0L).checkpointEvery(2);
      loop = name.isEmpty() ? loop : loop.name(name);
      loop = directory.isEmpty() ? loop : loop.directory(Path.of(directory));
      return loop.run(
          rank,
          6,
          (world, step, sum) -> {
            mishap.before(rank, step);
            if (world.rank() == 0) {
              STEPS.add(step);
            }
            return sum + world.allReduce(DATA.get(), Op.SUM);
          });
    }
  }

  private static Task<Long> multiple(long k, String directory) {
    return rank ->
        Resilient.from(world -> 0L)
            .checkpointEvery(2)
            .directory(Path.of(directory))
            .run(
                rank,
                6,
                (world, step, sum) -> {
                  mishap.before(rank, step);
                  return sum + k;
                });
  }

  @BeforeEach
  void reset() {
    DATA.set(1);
    STEPS.clear();
    mishap = (rank, step) -> {};
  }

  private Total total(String kind) {
    return new Total(
        kind.equals("named") ? "sum" : kind.equals("odd name") ? "../Σ" : "",
        kind.equals("directory") ? folder.path().toString() : "");
  }

  private void assertNothingIsLeft() {
    assertThat(Files.exists(folder.path()) ? folder.files() : List.of()).isEmpty();
    assertThat(new Folder(folder.path().getParent().getParent()).files()).hasSizeLessThan(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "named", "odd name", "directory"})
  void anEqualCallIsComputedAgainAndLeavesNothingBehind(String kind) {
    try (LocalJob job = start(2)) {
      assertThat(job.job(0).call(total(kind))).containsOnly(12L);
      assertNothingIsLeft();
      DATA.set(101);
      assertThat(job.job(0).call(total(kind))).containsOnly(1212L);
    }
    assertNothingIsLeft();
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "named", "directory"})
  void onlyALoopWithANameOrADirectoryResumes(String kind) {
    Folder own =
        new Folder(kind.equals("named") ? folder.path().resolve("call-sum") : folder.path());
    mishap =
        (rank, step) -> {
          if (step == 5) {
            assertThat(
                    kind.equals("plain")
                        || Commands.eventually(() -> own.checkpoints().contains("loop0-step4")))
                .isTrue();
            throw new IllegalStateException("cut short");
          }
        };
    try (LocalJob job = start(2)) {
      assertThatThrownBy(() -> job.job(0).call(total(kind))).hasMessageContaining("cut short");
    }
    reset();

    try (LocalJob job = start(2)) {
      assertThat(job.job(0).call(total(kind))).containsOnly(12L);
    }

    assertThat(STEPS).startsWith(kind.equals("plain") ? 0L : 4L);
    assertNothingIsLeft();
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "named", "directory"})
  void equalCallsRunSideBySide(String kind) {
    CountDownLatch allInside = new CountDownLatch(6);
    mishap =
        (rank, step) -> {
          if (step == 3) {
            allInside.countDown();
            allInside.await();
          }
        };
    try (LocalJob job = start(2)) {
      List<CompletableFuture<List<Long>>> calls =
          List.of(
              job.job(0).callAsync(total(kind)),
              job.job(0).callAsync(total(kind)),
              job.job(0).callAsync(total(kind)));

      assertThat(calls).allSatisfy(call -> assertThat(call.join()).containsOnly(12L));
    }
    assertNothingIsLeft();
  }

  @Test
  void aNamedLoopSurvivesADeath() {
    mishap =
        (rank, step) -> {
          if (step == 3 && rank.id() == 0 && !rank.isSpawned()) {
            rank.crash();
          }
        };
    try (LocalJob job = start(2)) {
      assertThat(job.job(0).call(total("named"))).containsOnly(12L);
    }
    assertNothingIsLeft();
  }

  @Test
  void aFailedCallLeavesItsStateToNoOtherQuestion() {
    String directory = folder.path().toString();
    mishap =
        (rank, step) -> {
          if (step == 5) {
            cutShortAfter("step4");
          }
        };
    try (LocalJob job = start(2)) {
      assertThatThrownBy(() -> job.job(0).call(multiple(1, directory)))
          .hasMessageContaining("cut short");
      reset();

      assertThat(job.job(0).call(multiple(100, directory))).containsOnly(600L);
    }
  }

  /** Version 1 kept a call's result, and the checkpoint before it. */
  @Test
  void aCallDoesNotGoOnFromTheLastStepsOfAFinishedLoop() {
    Total total = new Total("sum", folder.path().toString());
    runUntilCutShort(
        2,
        rank -> {
          total.call(rank);
          cutShortAfter("result");
        });
    DATA.set(101);

    try (LocalJob job = start(2)) {
      assertThat(job.job(0).call(total)).containsOnly(1212L);
    }
  }
}
