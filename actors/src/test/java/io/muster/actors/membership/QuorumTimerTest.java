package io.muster.actors.membership;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** JVM 0 of three, which hears nothing from JVM 2. Its patience is three seconds. */
class QuorumTimerTest {
  private static final long SECOND = 1_000_000_000L;

  private final List<String> verdicts = new ArrayList<>();
  private final QuorumTimer quorumTimer =
      new QuorumTimer(
          0,
          Set.of(0, 1, 2),
          Duration.ofSeconds(15),
          (jvm, message) -> {},
          jvms -> verdicts.add("go on without " + jvms),
          jvms -> verdicts.add("end"));

  @Test
  void aJvmThatDiesDuringTheVoteMayHaveBackedTheOtherSide() {
    quorumTimer.onSilence(Set.of(2), 0);
    quorumTimer.onDeath(1, SECOND);
    quorumTimer.tick(3 * SECOND);

    assertThat(verdicts).containsExactly("end");
  }

  @Test
  void aJvmThatDiedLongBeforeCountsOnNeitherSide() {
    quorumTimer.onDeath(1, 0);
    quorumTimer.onSilence(Set.of(2), 13 * SECOND);
    quorumTimer.tick(16 * SECOND);
    assertThat(verdicts).isEmpty();

    quorumTimer.tick(19 * SECOND);
    assertThat(verdicts).containsExactly("go on without [2]");
  }

  @Test
  void theSilentJvmsOwnDeathEndsTheVote() {
    quorumTimer.onSilence(Set.of(2), 0);
    quorumTimer.onDeath(2, SECOND);
    quorumTimer.tick(20 * SECOND);

    assertThat(verdicts).isEmpty();
  }
}
