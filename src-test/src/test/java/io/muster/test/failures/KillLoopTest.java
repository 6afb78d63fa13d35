package io.muster.test.failures;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.test.failures.BarrierLoop.World;
import io.muster.test.launch.Launch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real JVMs under the launcher, killed round after round. */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class KillLoopTest {
  private static final int RANKS = 4;
  private static final long SEED = 5;

  private enum Victim {
    LAST_RANK,
    RANK_0,
    TWO_AT_ONCE,
    IN_RECOVERY,
    NEWCOMER,
    ANY
  }

  @TempDir Path folder;

  private final Random random = new Random(SEED);
  private final Set<Long> killed = new HashSet<>();
  private Launch job;
  private World world;

  @Test
  void repairOutlivesRankZeroTwoAtOnceAndANewcomer() throws IOException {
    play("repair", List.of(Victim.RANK_0, Victim.TWO_AT_ONCE, Victim.NEWCOMER));
  }

  @ParameterizedTest
  @ValueSource(strings = {"spawn", "repair"})
  @Tag("soak")
  @Timeout(value = 1, unit = TimeUnit.HOURS)
  void aJobOutlivesAHundredRounds(String how) throws IOException {
    List<Victim> rounds = new ArrayList<>(Collections.nCopies(40, Victim.ANY));
    for (Victim kind : Victim.values()) {
      rounds.addAll(Collections.nCopies(10, kind));
    }
    Collections.shuffle(rounds, random);
    play(how, rounds);
  }

  private void play(String how, List<Victim> rounds) throws IOException {
    try (Launch launch =
        Launch.run(BarrierLoop.class, "-n", "" + RANKS)
            .args(how, "" + RANKS, folder.toString())
            .start()) {
      job = launch;
      nextWorld();
      for (Victim victim : rounds) {
        markFailed(victim);
        World before = world;
        do {
          nextWorld();
        } while (!Collections.disjoint(world.pids(), killed));
        checkSuccession(how, before);
      }
      Files.createFile(folder.resolve("end"));
      job.assertExit(0);
      assertThat(job.stdout().lines().filter(line -> line.startsWith("done"))).hasSize(RANKS);
      assertThat(job.stderr().lines().filter(line -> line.contains("killed by signal 9")))
          .as("%s", job)
          .hasSameSizeAs(killed);
    }
  }

  private void checkSuccession(String how, World before) {
    List<Long> survivors = before.pids().stream().filter(pid -> !killed.contains(pid)).toList();
    assertThat(world.pids()).as("%s", job).hasSize(RANKS).containsAll(survivors);
    if (how.equals("repair")) {
      assertThat(world.ids()).containsExactly(0L, 1L, 2L, 3L);
      survivors.forEach(
          pid -> assertThat(world.pids().indexOf(pid)).isEqualTo(before.pids().indexOf(pid)));
    } else {
      assertThat(world.ids()).isSorted().doesNotHaveDuplicates();
      assertThat(world.pids().subList(0, survivors.size())).isEqualTo(survivors);
    }
  }

  private void markFailed(Victim victim) throws IOException {
    List<Long> pids = new ArrayList<>(world.pids());
    Collections.shuffle(pids, random);
    switch (victim) {
      case ANY -> kill(pids.get(0));
      case RANK_0 -> kill(world.pids().get(0));
      case TWO_AT_ONCE -> pids.subList(0, 2).forEach(this::kill);
      case LAST_RANK -> kill(world.pids().get(RANKS - 1));
      case IN_RECOVERY -> {
        Path hold = Files.createFile(folder.resolve("hold-" + pids.get(2)));
        kill(pids.get(0));
        job.awaitLine("^recovering " + pids.get(1) + "$");
        kill(pids.get(1));
        Files.delete(hold);
      }
      case NEWCOMER -> {
        // Every death so far has brought exactly one new JVM.
        int index = RANKS + killed.size();
        kill(pids.get(0));
        long newcomer = job.jvmPid(index);
        if (random.nextBoolean()) {
          job.awaitLine("^starting " + newcomer + "$");
        }
        kill(newcomer);
      }
    }
  }

  private void kill(long pid) {
    killed.add(pid);
    job.kill(pid);
  }

  private void nextWorld() {
    world = World.of(job.awaitLine(BarrierLoop.WORLD));
  }
}
