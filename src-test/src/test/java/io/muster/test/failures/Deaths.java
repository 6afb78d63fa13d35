package io.muster.test.failures;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Communicator;
import io.muster.Program;
import io.muster.Rank;
import io.muster.RankFailedException;
import io.muster.RevokedException;
import io.muster.Slice;
import io.muster.test.LocalJob;
import io.muster.test.launch.Commands;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.regex.Pattern;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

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

  /** Every rank that lives to the end acknowledges the deaths that it has heard of. */
  static void play(LocalJob.Link link, Program program) {
    try (LocalJob job = LocalJob.start(link, 2, 2)) {
      job.run(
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
    Pattern pattern = Pattern.compile(regex);
    assertThat(Commands.eventually(() -> pattern.matcher(job.job(0).status()).find())).isTrue();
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
