package io.muster.test.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Communicator;
import io.muster.Op;
import io.muster.Rank;
import io.muster.bootstrap.Muster;
import io.muster.runtime.run.Engine;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A spawned JVM that is done ends before the job does. */
class DepartureTest {
  /** Spawns as many workers in turn as its argument says, and waits for the end of each. */
  static final class Master {
    public static void main(String[] args) {
      Muster.run(
          rank -> {
            if (rank.isSpawned()) {
              rank.world().close();
              return;
            }
            Communicator alone = rank.world().split(rank.id(), 0);
            for (int round = 0; rank.id() == 0 && round < Integer.parseInt(args[0]); round++) {
              ProcessHandle worker;
              try (Communicator pair = alone.spawn(1)) {
                worker =
                    ProcessHandle.of(pair.submit(1, self -> ProcessHandle.current().pid()).await())
                        .orElseThrow();
                // The worker has returned and closed by now, and this end alone holds it.
                Thread.sleep(3 * Engine.TICK_MILLIS);
                System.out.println("held " + pair.submit(1, Rank::id).await());
              }
              while (worker.isAlive()) {
                Thread.sleep(20);
              }
            }
            if (rank.id() == 0) {
              System.out.println("gone");
              Programs.readLine();
            }
            System.out.println("sum " + rank.world().allReduce(1, Op.SUM));
          });
    }
  }

  @Test
  void aWorkerServesWhileItIsHeldThenEndsAndTheJobGoesOn() {
    Launch launch = Launch.run(Master.class, "-n", "2").args("1").finish(0);

    assertThat(launch.stdout().lines())
        .containsExactlyInAnyOrder("held 2", "gone", "sum 2", "sum 2");
    assertThat(launch.stderr()).isEmpty();
  }

  @Tag("soak")
  @ParameterizedTest
  @ValueSource(strings = {"--link=tcp", "--link=pekko", "--spares=1"})
  void workersDoNotPileUp(String option) {
    Launch launch = Launch.run(Master.class, "-n", "2", option).args("3").finish(0);

    assertThat(launch.stdout()).contains("held 2\nheld 3\nheld 4\ngone\n", "sum 2");
    assertThat(launch.stderr()).isEmpty();
  }

  @Tag("soak")
  @Test
  void aWorkersEndDoesNotMakeASuccessOfAJobWhoseOtherRanksAreAllKilled() {
    try (Launch launch = Launch.run(Master.class, "-n", "2").args("1").start()) {
      launch.awaitLine("gone");
      launch.jvmPids().forEach(launch::kill);

      launch.assertExit(1);
    }
  }
}
