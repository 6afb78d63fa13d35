package io.muster.test.checkpoints;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Program;
import io.muster.Rank;
import io.muster.Resilient;
import io.muster.test.LocalJob;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the next job does with a folder, and the settings that choose otherwise. */
class FinishedJobTest extends Jobs {
  private static final String RESUME = "muster.checkpoint-resume";

  /** Stands for an input file, which Muster cannot see. */
  private final AtomicLong rate = new AtomicLong(1);

  private final AtomicLong failAt = new AtomicLong(-1);
  private final AtomicLong total = new AtomicLong();
  private final Queue<Long> steps = new ConcurrentLinkedQueue<>();
  private final Program fifty = rank -> total.set(count(rank, 50));

  private long count(Rank rank, long limit) {
    return Resilient.run(
        rank,
        10,
        limit,
        world -> 0L,
        (world, step, sum) -> {
          if (step == failAt.get()) {
            cutShortAfter("step" + step / 10 * 10);
          } else if (world.rank() == 0) {
            steps.add(step);
          }
          return sum + rate.get();
        });
  }

  private long totalAtRate(long next) {
    rate.set(next);
    failAt.set(-1);
    steps.clear();
    run(2, fifty);
    return total.get();
  }

  private void failAtStep(long step) {
    failAt.set(step);
    runUntilCutShort(2, fifty);
  }

  @Test
  void aFinishedJobStartsAfreshAndOnlyTheLastJobStaysSetAside() {
    for (long each = 1; each <= 4; each++) {
      System.setProperty(COMMAND, "Solver " + each);
      assertThat(totalAtRate(each)).isEqualTo(50 * each);
      assertThat(said()).isEmpty();
    }

    assertThat(folder.checkpoints())
        .containsExactly(
            "loop0-step40", "loop0-step50-result", "loop0-step40", "loop0-step50-result");
    assertThat(folder.files()).filteredOn(file -> file.endsWith(".set-aside")).hasSize(1);
  }

  @Test
  void aJobThatFailsAfterAFinishedOneResumesFromItsOwnCheckpoint() {
    totalAtRate(1);
    rate.set(5);
    failAtStep(15);

    assertThat(totalAtRate(5)).isEqualTo(250);
    assertThat(steps).startsWith(10L);
  }

  @Test
  void aJobThatFailsAfterItsLoopGetsTheResultWithoutAStep() {
    Program failing =
        rank -> {
          fifty.run(rank);
          if (failAt.get() == 50) {
            cutShortAfter("result");
          }
        };
    failAt.set(50);
    runUntilCutShort(2, failing);
    failAt.set(-1);
    steps.clear();

    run(2, failing);

    assertThat(steps).isEmpty();
    assertThat(total).hasValue(50);
    assertThat(totalAtRate(2)).isEqualTo(100);
  }

  @Test
  void latestReusesAFinishedJobAndLeavesItFinished() throws IOException {
    totalAtRate(1);
    Map<String, String> before = folder.contents();
    settings.put(RESUME, "latest");
    assertThat(totalAtRate(5)).isEqualTo(50);
    assertThatThrownBy(() -> run(3, fifty)).hasMessageContaining("written by 2 ranks");
    assertThat(folder.contents()).isEqualTo(before);

    settings.remove(RESUME);
    assertThat(totalAtRate(5)).isEqualTo(250);
  }

  @Test
  void anExtensionThatIsCutShortGoesOnByDefault() {
    AtomicLong limit = new AtomicLong(25);
    Program program = rank -> total.set(count(rank, limit.get()));
    run(2, program);
    limit.set(60);
    failAt.set(45);
    settings.put(RESUME, "latest");
    runUntilCutShort(2, program);
    settings.remove(RESUME);
    failAt.set(-1);
    steps.clear();

    run(2, program);

    assertThat(steps).startsWith(40L);
    assertThat(total).hasValue(60);
  }

  @Test
  void noneSetsAnUnfinishedJobAsideAndItsNumberBringsItBack() {
    failAtStep(35);
    settings.put(RESUME, "none");
    assertThat(totalAtRate(2)).isEqualTo(100);

    settings.put(RESUME, "4");
    assertThat(totalAtRate(3)).isEqualTo(30 + 3 * 20);
    assertThat(folder.checkpoints()).containsExactly("loop0-step40", "loop0-step50-result");
  }

  @Test
  void aChosenCheckpointIsResumedAndThoseAfterItAreNeverUsedAgain() throws IOException {
    settings.put("muster.checkpoints-kept", "4");
    failAtStep(45);
    assertThat(folder.checkpoints())
        .containsExactly("loop0-step10", "loop0-step20", "loop0-step30", "loop0-step40");

    Map<String, String> before = folder.contents();
    settings.put(RESUME, "1");
    assertThatThrownBy(() -> run(2, fifty))
        .hasMessageContainingAll(RESUME + " is 1", "muster checkpoints");
    assertThat(folder.contents()).isEqualTo(before);

    settings.put(RESUME, "2");
    rate.set(100);
    failAt.set(-1);
    steps.clear();
    run(2, fifty);
    assertThat(steps).startsWith(10L);
    assertThat(total).hasValue(10 + 100 * 40);
    assertThat(folder.files()).noneMatch(file -> file.matches("0000000[345]-.*"));
  }

  @Test
  void oneCheckpointMayBeKeptAlone() {
    settings.put("muster.checkpoints-kept", "1");
    totalAtRate(1);

    assertThat(folder.checkpoints()).containsExactly("loop0-step50-result");
  }

  @Test
  void theRunsOfAJobAreFinishedTogether() {
    Program last =
        rank -> {
          fifty.run(rank);
          if (failAt.get() == 50) {
            throw new IllegalStateException("cut short");
          }
        };
    List<Program> runs = List.of(fifty, fifty, last);
    failAt.set(50);
    assertThatThrownBy(() -> runAll(runs)).hasMessageContaining("cut short");
    failAt.set(-1);

    runAll(runs);
    assertThat(steps).isEmpty();

    runAll(runs);
    assertThat(steps).hasSize(150);
  }

  @Test
  void twoRunsThatNameOneDirectoryDoNotShareALoop() {
    Program program =
        rank ->
            total.set(
                Resilient.from(world -> rate.get())
                    .directory(folder.path())
                    .run(rank, 1, (world, step, state) -> state));
    try (LocalJob job = start(2)) {
      job.run(program);
      rate.set(2);
      job.run(program);
    }

    assertThat(total).hasValue(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRestartThatHasNoLoopLeftToCallFinishesTheJobToo(boolean inLaterRun) {
    Program nothing = rank -> {};
    List<Program> runs = inLaterRun ? List.of(nothing, fifty) : List.of(fifty);
    folder = inLaterRun ? new Folder(folder.path().resolve("run-1")) : folder;
    failAt.set(35);
    assertThatThrownBy(() -> runAll(runs)).hasMessageContaining("cut short");
    failAt.set(-1);
    runAll(inLaterRun ? List.of(nothing, nothing) : List.of(nothing));
    rate.set(5);

    runAll(runs);

    assertThat(total).hasValue(250);
  }

  @Test
  void anotherCommandWithoutLoopsDoesNotFinishTheJob() {
    failAtStep(35);
    String command = System.setProperty(COMMAND, "Plot");
    run(2, rank -> {});
    System.setProperty(COMMAND, command);

    totalAtRate(1);

    assertThat(steps).startsWith(30L);
  }

  private void runAll(List<Program> runs) {
    steps.clear();
    try (LocalJob job = start(2)) {
      runs.forEach(job::run);
    }
  }
}
