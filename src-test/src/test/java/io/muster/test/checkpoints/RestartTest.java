package io.muster.test.checkpoints;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.JobFailedException;
import io.muster.Op;
import io.muster.Program;
import io.muster.Rank;
import io.muster.Resilient;
import io.muster.Task;
import io.muster.bootstrap.Muster;
import io.muster.test.LocalJob;
import io.muster.test.launch.Commands;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs that follow each other in one folder. */
class RestartTest extends Jobs {
  private static final long NEVER = -1;
  private static final String RESUME = "muster.checkpoint-resume";

  private final Queue<Long> steps = new ConcurrentLinkedQueue<>();
  private final Map<Integer, Long> results = new ConcurrentHashMap<>();

  private interface Mishap {
    void before(Rank rank, long step) throws Exception;
  }

  @Override
  void run(int ranks, Program program) {
    steps.clear();
    results.clear();
    super.run(ranks, program);
  }

  private Program sum(long limit, Mishap mishap) {
    return rank ->
        results.put(
            rank.id(),
            Resilient.run(
                rank,
                10,
                limit,
                world -> (long) rank.id(),
                (world, step, sum) -> {
                  mishap.before(rank, step);
                  if (rank.id() == 0) {
                    steps.add(step);
                  }
                  return sum + world.allReduce(step, Op.SUM);
                }));
  }

  private Program sum(long limit, long failAt) {
    return sum(
        limit,
        (rank, step) -> {
          if (step == failAt) {
            awaitCheckpoint(step / 10 * 10);
            throw new IllegalStateException("cut short");
          }
        });
  }

  private void awaitCheckpoint(long step) {
    assertThat(Commands.eventually(() -> folder.checkpoints().contains("loop0-step" + step)))
        .isTrue();
  }

  private void runUpToStep35() {
    assertThatThrownBy(() -> run(3, sum(50, 35))).hasMessageContaining("cut short");
    assertThat(folder.checkpoints()).containsExactly("loop0-step20", "loop0-step30");
  }

  private void assertRanFrom(long first, long limit) {
    long total = 3 * LongStream.range(0, limit).sum();
    assertThat(results).isEqualTo(Map.of(0, total, 1, total + 1, 2, total + 2));
    assertThat(steps).containsExactlyElementsOf(LongStream.range(first, limit).boxed().toList());
  }

  private void assertRefused(int ranks, Program program, String... words) throws IOException {
    Map<String, String> before = folder.contents();
    assertThatThrownBy(() -> run(ranks, program))
        .isInstanceOf(JobFailedException.class)
        .hasMessageContaining(folder.path().toString())
        .hasMessageContainingAll(words);
    assertThat(steps).isEmpty();
    assertThat(folder.contents()).isEqualTo(before);
  }

  @Test
  void aJobResumesAndThenReturnsItsResultWithoutAStep() throws IOException {
    runUpToStep35();
    Files.writeString(folder.path().resolve("notes.txt"), "mine");
    Files.writeString(folder.path().resolve("00000009-loop0-step40.rank1"), "half written");

    run(3, sum(50, NEVER));
    assertRanFrom(30, 50);
    assertThat(said()).containsOnlyOnce("resuming loop 0 at step 30");
    assertThat(folder.checkpoints()).containsExactly("loop0-step40", "loop0-step50-result");
    assertThat(folder.files()).hasSize(11).contains("notes.txt");

    settings.put(RESUME, "latest");
    run(3, sum(50, NEVER));
    assertRanFrom(50, 50);
    assertThat(said()).containsOnlyOnce("has finished after 50 steps");
  }

  @Test
  void onlyTheOwnerCanReadTheFiles() throws IOException {
    run(3, sum(5, NEVER));

    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.path())))
        .isEqualTo("rwx------");
    assertThat(folder.files())
        .hasSize(10)
        .allSatisfy(
            file ->
                assertThat(
                        PosixFilePermissions.toString(
                            Files.getPosixFilePermissions(folder.path().resolve(file))))
                    .isEqualTo("rw-------"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"step30.rank2", "step30.manifest"})
  void aDamagedCheckpointFallsBackToTheOneBefore(String file) throws IOException {
    runUpToStep35();
    folder.flipABit(file);

    run(3, sum(50, NEVER));

    assertRanFrom(20, 50);
    assertThat(said()).contains(file + " fails its checksum");
  }

  @Test
  void withNoSoundCheckpointItRefusesAndKeepsTheFiles() throws IOException {
    runUpToStep35();
    Files.delete(folder.file("step30.rank0"));
    Files.write(folder.file("step20.rank1"), new byte[0]);

    assertRefused(
        3,
        sum(50, NEVER),
        "no checkpoint of loop 0 is sound",
        "step30.rank0 is missing",
        "step20.rank1 has 0 bytes");
  }

  @Test
  void aFolderThatDoesNotFitIsRefusedByName() throws IOException {
    runUpToStep35();
    assertRefused(2, sum(50, NEVER), "written by 3 ranks", "redistribute");
    assertRefused(3, sum(25, NEVER), "has made 30 steps", "limit is now 25");
    assertRefused(3, new Elsewhere(), "another program", "Elsewhere");
    System.setProperty(COMMAND, "Other --size 3");
    assertRefused(3, sum(50, NEVER), "another program, Solver");
    System.setProperty(COMMAND, "Solver --size 4");
    assertRefused(3, sum(50, NEVER), "other arguments", "muster.checkpoint-arguments");

    settings.put("muster.checkpoint-arguments", "any");
    run(3, sum(50, NEVER));
    assertRanFrom(30, 50);

    settings.put(RESUME, "latest");
    Files.writeString(folder.file("result.manifest"), "muster-checkpoint 3\nwho knows what\n");
    assertRefused(3, sum(50, NEVER), "newer format, version 3");
  }

  @Test
  void aDamagedVersionFallsBackLikeOtherDamage() throws IOException {
    runUpToStep35();
    Path newest = folder.file("step30.manifest");
    Files.writeString(
        newest, Files.readString(newest).replace("muster-checkpoint 2", "muster-checkpoint 6"));

    run(3, sum(50, NEVER));

    assertRanFrom(20, 50);
    assertThat(said()).contains("step30.manifest fails its checksum");
  }

  @ParameterizedTest
  @ValueSource(strings = {"result.rank1", "result.manifest"})
  void aFinishedLoopWhoseOnlyCopyIsDamagedRunsAgain(String file) throws IOException {
    AtomicLong failAt = new AtomicLong(35);
    Program program =
        rank -> {
          long first = Resilient.run(rank, 2, 3, world -> 0L, (world, step, count) -> count + 1);
          assertThat(first).isEqualTo(3);
          sum(
                  50,
                  (own, step) -> {
                    if (step == failAt.get()) {
                      cutShortAfter("loop1-step30");
                    }
                  })
              .run(rank);
        };
    runUntilCutShort(3, program);
    folder.flipABit(file);
    failAt.set(NEVER);

    run(3, program);

    assertRanFrom(30, 50);
    assertThat(said()).contains("running a finished loop again", file + " fails its checksum");
  }

  private static final class Elsewhere implements Program {
    @Override
    public void run(Rank rank) {
      Resilient.run(rank, 10, 50, world -> 0L, (world, step, sum) -> sum);
    }
  }

  @Test
  void aRaisedLimitGoesOnInsteadOfReturningTheOldResult() {
    run(3, sum(25, NEVER));
    settings.put(RESUME, "latest");
    run(3, sum(40, NEVER));

    assertRanFrom(20, 40);
  }

  @Test
  void aLoopThatFollowsOneThatThrewStartsAfresh() {
    run(
        1,
        rank -> {
          assertThatThrownBy(() -> sum(50, 35).run(rank)).hasMessageContaining("cut short");
          rank.world().repair();
          steps.clear();
          sum(50, NEVER).run(rank);
        });

    assertThat(steps).hasSize(50).startsWith(0L);
  }

  @Test
  void aRestartThatLeavesALoopOutDoesNotGetItsResult() {
    Program settle =
        rank ->
            Resilient.from(world -> 0L)
                .until(count -> count == 5)
                .run(rank, 20, (world, step, count) -> count + 1);
    AtomicBoolean first = new AtomicBoolean(true);
    Program program =
        rank -> {
          if (first.get()) {
            settle.run(rank);
          }
          sum(
                  50,
                  (own, step) -> {
                    if (step == 35 && first.get()) {
                      cutShortAfter("loop1-step30");
                    }
                  })
              .run(rank);
        };
    runUntilCutShort(3, program);
    first.set(false);

    run(3, program);

    assertRanFrom(30, 50);
  }

  @Test
  void aChangedStateClassIsRefusedByName(@TempDir Path sources) throws Exception {
    runWithState(sources.resolve("old"), "double x, y;");
    runWithState(sources.resolve("same"), "double y, x; transient int cache; void added() {}");

    assertThatThrownBy(() -> runWithState(sources.resolve("new"), "double x, z;"))
        .hasMessageContainingAll("classes have changed", "Body had other fields");
  }

  private void runWithState(Path classes, String members) throws Exception {
    Path source =
        Files.writeString(
            Files.createDirectory(classes).resolve("Body.java"),
            "public class Body {" + members + "}");
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", source.toString()))
        .isZero();
    try (URLClassLoader loader = new URLClassLoader(new URL[] {classes.toUri().toURL()})) {
      Object body = loader.loadClass("Body").getConstructor().newInstance();
      Muster.builder()
          .classLoader(loader)
          .set(RESUME, "latest")
          .run(
              rank ->
                  Resilient.from(world -> List.of(body))
                      .directory(folder.path())
                      .run(rank, 1, (world, step, state) -> state));
    }
  }

  @Test
  void aFolderThatALiveJobUsesIsRefused() {
    AtomicBoolean tried = new AtomicBoolean();
    run(
        3,
        sum(
            20,
            (rank, step) -> {
              if (step == 15 && !tried.getAndSet(true)) {
                assertThatThrownBy(
                        () ->
                            Muster.builder()
                                .set("muster.checkpoint-dir", folder.path().toString())
                                .run(new Elsewhere()))
                    .hasMessageContaining("in use by a job that is still running");
              }
            }));

    assertThat(tried).isTrue();
    assertRanFrom(0, 20);
  }

  @Test
  void losingARankWithItsKeeperFallsBackToTheDisk() {
    CountDownLatch there = new CountDownLatch(2);
    run(
        3,
        sum(
            40,
            (rank, step) -> {
              if (step == 25 && rank.id() < 2 && !rank.isSpawned()) {
                awaitCheckpoint(20);
                there.countDown();
                there.await();
                steps.clear();
                rank.crash();
              }
            }));

    assertRanFrom(20, 40);
    assertThat(said()).contains("resuming loop 0 at step 20");
  }

  @Test
  void aWriteThatFailsIsReportedAndTheLastGoodCheckpointStays() {
    assertThatThrownBy(
            () ->
                run(
                    3,
                    sum(
                        50,
                        (rank, step) -> {
                          if (step == 15 && rank.id() == 1) {
                            Files.createDirectory(
                                folder.path().resolve("00000003-loop0-step20.rank1"));
                          } else if (step == 25) {
                            assertThat(
                                    Commands.eventually(
                                        () ->
                                            said()
                                                .contains(
                                                    "cannot write the checkpoint of step 20")))
                                .isTrue();
                            throw new IllegalStateException("cut short");
                          }
                        })))
        .hasMessageContaining("cut short");

    assertThat(folder.checkpoints()).containsExactly("loop0-step0", "loop0-step10");
    assertThat(folder.files()).noneMatch(file -> file.contains("step20"));
  }

  @Test
  void theRunsAndCallsOfOneJobDoNotTakeEachOthersResults() {
    try (LocalJob job = LocalJob.start(LocalJob.Link.IN_JVM, settings, null, 1)) {
      for (long value = 1; value <= 2; value++) {
        Task<Long> task = counting(value);
        job.run(rank -> results.put(0, task.call(rank)));
        assertThat(results).containsEntry(0, value + 3);
        assertThat(job.job(0).call(task)).containsExactly(value + 3);
      }
    }
  }

  private static Task<Long> counting(long first) {
    return rank -> Resilient.run(rank, 2, 3, world -> first, (world, step, count) -> count + 1);
  }
}
