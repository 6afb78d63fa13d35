package io.muster.test.checkpoints;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Resilient;
import io.muster.bootstrap.Muster;
import io.muster.test.launch.Launch;
import io.muster.test.launch.Sockets;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Signals, to real processes. */
class TimeLimitTest {
  @TempDir Path folder;

  /** Steps until it is stopped; after a restart, to the end of that step. */
  static final class Endless {
    public static void main(String[] args) {
      Muster.run(
          rank -> {
            AtomicBoolean resumed = new AtomicBoolean();
            Resilient.Loop<Long> loop =
                Resilient.from(world -> 0L)
                    .onStart((world, count) -> resumed.set(count > 0))
                    .until(count -> resumed.get());
            long end =
                (args.length > 0 ? loop.directory(Path.of(args[0])) : loop)
                    .run(
                        rank,
                        Long.MAX_VALUE,
                        (world, step, count) -> {
                          if (step == 3 && rank.id() == 0) {
                            System.out.println("ready");
                            Thread.sleep(Long.getLong("pause", 0));
                          }
                          Thread.sleep(5);
                          return count + 1;
                        });
            System.out.println("finished at " + end);
          });
    }
  }

  private Launch.Builder launch(String... options) {
    List<String> all = new ArrayList<>(List.of(options));
    all.addAll(List.of("--set", "muster.checkpoint-dir=" + folder));
    return Launch.run(Endless.class, all.toArray(String[]::new));
  }

  private static long awaitStop(Launch job) {
    job.assertExit(75);
    assertThat(job.stdout()).doesNotContain("finished");
    assertThat(job.stderr()).hasLineCount(1);
    return Long.parseLong(job.awaitError("stopped at step (\\d+)").group(1));
  }

  @Test
  void aSignalToTheLauncherSavesEveryRankAndTheSameCommandGoesOn() {
    long step;
    try (Launch job = launch("-n", "2").start()) {
      job.awaitLine("ready");
      assertThatThrownBy(
              () ->
                  Muster.run(
                      rank ->
                          Resilient.from(world -> 0L)
                              .directory(folder)
                              .run(rank, 1, (world, next, count) -> count)))
          .hasMessageContaining("in use by a job that is still running");
      job.signal(job.pid(), "USR1");
      step = awaitStop(job);
    }
    assertThat(Launch.muster("checkpoints", folder.toString()).finish(0).stdout())
        .containsPattern(" " + step + " +2 +\\d+  sound\n");

    Launch again = launch("-n", "2", "--ranks-per-jvm", "2").finish(0);
    assertThat(again.stderr()).containsOnlyOnce("resuming loop 0 at step " + step);
    assertThat(again.stdout()).contains("finished at " + (step + 1));
  }

  @Test
  void withoutALauncherASignalToOneRankMakesEveryJvmExit75() throws IOException {
    String coordinator = "127.0.0.1:" + Sockets.freePort();
    try (Launch first = member(coordinator, 0);
        Launch second = member(coordinator, 1)) {
      first.awaitLine("ready");
      second.signal(second.pid(), "TERM");
      second.assertExit(75);
      assertThat(new Folder(folder).checkpoints()).endsWith("loop0-step" + awaitStop(first));
    }
  }

  private Launch member(String coordinator, int index) {
    return Launch.java(Endless.class, "-XX:TieredStopAtLevel=1")
        .args(folder.toString())
        .env("MUSTER_COORDINATOR", coordinator)
        .env("MUSTER_JVMS", "2")
        .env("MUSTER_INDEX", String.valueOf(index))
        .env("MUSTER_SECRET", "x".repeat(32))
        .start();
  }

  @Test
  void aStepThatOutlastsTheGraceEndsAsTheSignalWould() {
    try (Launch job =
        launch("--set", "muster.checkpoint-grace=100ms", "-J-Dpause=600000").start()) {
      job.awaitLine("ready");
      job.signal(job.jvmPid(0), "TERM");
      job.assertExit(143);
      assertThat(job.stderr()).containsOnlyOnce("muster.checkpoint-grace");
    }
  }

  @Test
  @Tag("soak")
  void theLauncherLearnsOfAFolderThatOnlyTheProgramNames() {
    try (Launch job =
        Launch.run(Endless.class, "-n", "2", "--spares", "1").args(folder.toString()).start()) {
      job.awaitLine("ready");
      job.signal(job.pid(), "TERM");
      assertThat(awaitStop(job)).isGreaterThan(3);
    }
  }

  @Test
  @Tag("soak")
  void withoutALauncherTheGraceHoldsToo() {
    try (Launch job =
        Launch.java(Endless.class, "-Dmuster.checkpoint-grace=100ms", "-Dpause=600000")
            .args(folder.toString())
            .start()) {
      job.awaitLine("ready");
      job.signal(job.pid(), "TERM");
      job.assertExit(143);
      assertThat(job.stderr()).containsOnlyOnce("muster.checkpoint-grace");
    }
  }
}
