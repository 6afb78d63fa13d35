package io.muster.test.failures;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Communicator;
import io.muster.Job;
import io.muster.Program;
import io.muster.Rank;
import io.muster.RankFailedException;
import io.muster.RevokedException;
import io.muster.Slice;
import io.muster.test.LocalJob;
import io.muster.test.launch.Commands;
import io.muster.testkit.MusterTestKit;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.regex.Pattern;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Stages deaths in a job of four ranks. A death is for good, so each scenario has its own job. */
final class Deaths {
  /** A tag that no message has. */
  static final int NEVER = 999;

  private static final int CUE = 998;

  /** Runs a test with all ranks in one node, and with two in each of two. */
  @Retention(RetentionPolicy.RUNTIME)
  @ParameterizedTest
  @EnumSource(
      value = LocalJob.Link.class,
      names = {"IN_JVM", "SHARED_MEMORY"})
  @interface InOneNodeAndTwo {}

  private Deaths() {}

  /** Runs a test on the kit with all ranks in one JVM, and with two in each of two. */
  @Retention(RetentionPolicy.RUNTIME)
  @ParameterizedTest(name = "in {0}")
  @ValueSource(ints = {1, 2})
  @interface InOneJvmAndTwo {}

  static MusterTestKit fourRanksIn(int jvms) {
    return MusterTestKit.builder().jvms(jvms).ranksPerJvm(4 / jvms).start();
  }

  /** Every rank that lives to the end acknowledges the deaths that it has heard of. */
  static void play(int jvms, Program program) {
    try (MusterTestKit kit = fourRanksIn(jvms)) {
      kit.run(
          rank -> {
            program.run(rank);
            rank.world().acknowledgeFailures();
          });
    }
  }

  /** Collective: the victim dies once every other rank has come this far. */
  static void kill(Rank rank, int victim) {
    awaitOthers(rank.world(), victim);
    if (rank.world().rank() == victim) {
      rank.crash();
    }
  }

  /** Collective: only {@code waiter} waits, until every other live rank has come this far. */
  static void awaitOthers(Communicator world, int waiter) {
    if (world.rank() != waiter) {
      world.send(word(), waiter, CUE);
      return;
    }
    for (int other = 0; other < world.size(); other++) {
      if (other != waiter && !world.failedRanks().contains(other)) {
        world.receive(word(), other, CUE);
      }
    }
  }

  static void awaitDeath(Communicator world, int victim) {
    assertNeeds(victim, () -> world.receive(word(), victim, NEVER));
  }

  static void awaitStatus(LocalJob job, String regex) {
    awaitStatus(job.job(0), regex);
  }

  static void awaitStatus(Job job, String regex) {
    Pattern pattern = Pattern.compile(regex);
    assertThat(Commands.eventually(() -> pattern.matcher(job.status()).find())).isTrue();
  }

  static void assertNeeds(int victim, ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            RankFailedException.class, e -> assertThat(e.ranks()).containsExactly(victim));
  }

  static void assertRevoked(ThrowingCallable call) {
    assertThatThrownBy(call).isInstanceOf(RevokedException.class);
  }

  static Slice word() {
    return Slice.of(new long[1]);
  }
}
