package io.muster.test.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Job;
import io.muster.JobFailedException;
import io.muster.bootstrap.Muster;
import java.util.List;
import org.junit.jupiter.api.Test;

/** How a job ends: its exit status, what is printed, and that nothing is left. */
class EndingsTest {
  static final class Thrower {
    public static void main(String[] args) {
      try {
        Muster.run(
            rank -> {
              if (rank.id() == 1) {
                throw new IllegalStateException("out of cheese");
              }
              rank.world().barrier();
            });
      } catch (JobFailedException e) {
        System.out.println("caught");
      }
    }
  }

  @Test
  void anExceptionIsPrintedOnceWithItsRankAndFailsTheJobEvenIfMainCatchesIt() {
    Launch launch = Launch.run(Thrower.class, "-n", "3").finish(1);

    assertThat(launch.stderr())
        .containsPattern("^muster: rank 1 on \\S+ threw java.lang.IllegalStateException")
        .containsOnlyOnce("out of cheese")
        .doesNotContain("RankFailedException");
    assertThat(launch.stdout().lines()).containsExactly("caught", "caught", "caught");
  }

  @Test
  void aKilledRankIsPrintedOnceAndFailsTheCallsThatNeedIt() {
    try (Launch launch = Launch.run(Programs.Waiter.class, "-n", "3").start()) {
      launch.awaitLine("ready");
      launch.kill(launch.jvmPid(0));
      launch.assertExit(1);

      assertThat(launch.stderr())
          .containsPattern("^muster: rank 0 on \\S+ was killed by signal 9")
          .containsOnlyOnce("signal 9")
          .doesNotContain("Exception");
    }
  }

  static final class Tidy {
    public static void main(String[] args) {
      Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
      Programs.Waiter.main(args);
    }
  }

  @Test
  void ctrlCRunsTheProgramsHooksAndExitsWith130() {
    // A shell's background job ignores SIGINT, and so does all that it starts, this test included.
    List<String> interruptible = List.of("perl", "-e", "$SIG{INT} = 'DEFAULT'; exec @ARGV");
    try (Launch launch = Launch.run(Tidy.class, "-n", "2").under(interruptible).start()) {
      launch.awaitLine("ready");
      launch.signal(launch.pid(), "INT");
      launch.assertExit(130);

      assertThat(launch.stdout().lines()).containsExactly("ready", "hook", "hook");
      assertThat(launch.stderr()).isEmpty();
    }
  }

  @Test
  void noJvmOutlivesAKilledLauncher() {
    try (Launch launch = Launch.run(Programs.Waiter.class, "-n", "2", "--spares", "1").start()) {
      launch.awaitLine("ready");
      assertThat(launch.jvmPids()).hasSize(3);

      launch.kill(launch.pid());

      launch.assertExit(137);
    }
  }

  static final class Straggler {
    public static void main(String[] args) {
      if (Integer.getInteger("io.muster.jvm") == 1) {
        Runtime.getRuntime().halt(3);
      }
      Muster.run(rank -> System.out.println("began"));
    }
  }

  @Test
  void aDeathBeforeTheJobHasFormedEndsTheOthers() {
    Launch launch = Launch.run(Straggler.class, "-n", "2").finish(1);

    assertThat(launch.stderr()).containsPattern("rank 1 on \\S+ .* before the job had formed");
    assertThat(launch.stdout()).isEmpty();
  }

  static final class Dissenter {
    public static void main(String[] args) {
      Muster.run(rank -> {});
      System.exit(5);
    }
  }

  @Test
  void aProgramThatExitsWithAnErrorAfterItsRunFailsTheJob() {
    assertThat(Launch.run(Dissenter.class).finish(1).stderr()).contains("exited with status 5");
  }

  static final class Service {
    public static void main(String[] args) throws Exception {
      try (Job job = Muster.builder().start()) {
        job.run(rank -> rank.world().barrier());
        if (Integer.getInteger("io.muster.jvm") == 0) {
          System.out.println("serving");
          Programs.readLine();
        } else if (args.length > 0) {
          Thread.currentThread().join();
        }
      }
    }
  }

  @Test
  void aServiceEndsWellWhenEveryJvmClosesItAndNeedsNoSpare() {
    Launch launch = Launch.run(Service.class, "-n", "2", "--spares", "1").finish(0);

    assertThat(launch.stderr().lines())
        .singleElement()
        .asString()
        .contains("--spares has no effect");
  }

  @Test
  void aServiceFailsWhenNobodyHandlesADeath() {
    try (Launch launch = Launch.run(Service.class, "-n", "2").args("stay").start()) {
      launch.awaitLine("serving");
      launch.kill(launch.jvmPid(1));
      launch.awaitError("rank 1 on \\S+ was killed by signal 9");
      launch.endInput();

      launch.assertExit(1);
    }
  }
}
