package io.muster.test.deadlock;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Slice;
import io.muster.bootstrap.Muster;
import io.muster.test.launch.Launch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** These jobs have JVMs of their own, since any active thread of another test would be a doubt. */
class DeadlockTest {
  @TempDir static Path folder;

  private static Launch uncaught;

  @BeforeAll
  static void deadlockInEveryWay() {
    uncaught = Launch.run(Uncaught.class, "-n", "2", "--ranks-per-jvm", "2").start();
    Launch.run(Deadlock.class, "-n", "4", "--ranks-per-jvm", "2").args(folder.toString()).finish(0);
  }

  @AfterAll
  static void stop() {
    uncaught.close();
  }

  @Test
  void aRingOfReceivesShowsItsCycle() throws IOException {
    assertThat(report(Deadlock.RING, 0, 1, 2, 3))
        .contains("cycle: rank 0 -> 1 -> 2 -> 3 -> 0")
        .containsPattern("rank 3 on .* in receive.*tag 7.*, for rank 0");
  }

  @Test
  void aWrongTagShowsTheMessageThatNearlyMatched() throws IOException {
    assertThat(report(Deadlock.WRONG_TAG, 0, 2))
        .contains("cycle: rank 0 -> 2 -> 0")
        .containsPattern("rank 2 on .* in receive.*tag 42")
        .containsPattern("rank 2 has not received: .*tag 41");
  }

  @Test
  void largeSendsHeadToHeadShowBothSends() throws IOException {
    assertThat(report(Deadlock.LARGE_SENDS, 0, 1, 2, 3))
        .contains("cycle: rank 0 -> 2 -> 0")
        .containsPattern("rank 0 on .* in send.*tag 5.*, for rank 2")
        .containsPattern("rank 2 on .* in send.*tag 5.*, for rank 0");
  }

  @Test
  void aRankThatSkipsACollectiveIsShownInItsOwnCall() throws IOException {
    assertThat(report(Deadlock.COLLECTIVE_SKIPPED, 0, 1, 2, 3))
        .contains("cycle: ")
        .containsPattern("ranks 0-2 on .* in allReduce")
        .containsPattern("rank 3 on .* in receive");
  }

  @Test
  void aRankThatReturnsInsteadOfJoiningACollectiveIsNamed() throws IOException {
    assertThat(report(Deadlock.COLLECTIVE_LEFT, 0, 1, 2))
        .contains("needed, but returned: rank 3")
        .containsPattern("ranks 0-2 on .* in barrier");
  }

  @Test
  void aBarrierShortOfOneArrivalShowsTheGeneration() throws IOException {
    assertThat(report(Deadlock.BARRIER_SHORT, 0, 1, 2, 3))
        .containsPattern("ranks 0-3 on .* in generation 0 of a barrier");
  }

  @Test
  void locksTakenInOppositeOrdersShowTheirHolders() throws IOException {
    assertThat(report(Deadlock.CROSSED_LOCKS, 0, 2))
        .contains("cycle: rank 0 -> 2 -> 0", "in lock(3), for rank 2", "in lock(1), for rank 0");
  }

  @Test
  void aReceiveFromAReturnedRankFailsAloneSoThatItsRankCanFreeTheOthers() throws IOException {
    assertThat(report(Deadlock.SENDER_RETURNED, 0)).contains("needed, but returned: rank 3");
  }

  @Test
  void anUncaughtDeadlockFailsTheJobWithOneReport() {
    uncaught.assertExit(1);

    assertThat(uncaught.stderr())
        .contains("DeadlockException")
        .containsOnlyOnce("cycle: rank 0 -> 1 -> 0");
  }

  @Test
  void halosExchangesAndFilesShowWhomTheyWaitFor() throws IOException {
    assertThat(report(Deadlock.HALO_SKIPPED, 2))
        .containsPattern("rank 2 on .* in halo.*, for rank 3");
    assertThat(report(Deadlock.EXCHANGE_UNANSWERED, 0, 1, 2, 3))
        .containsPattern("rank 0 on .* in receive.*tag 4. in an exchange.*, for rank 1")
        .containsPattern("rank 0 has not received: .*tag 3");
    assertThat(report(Deadlock.FILE_SKIPPED, 0, 1, 2)).contains("needed, but returned: rank 3");
  }

  /** Checks that exactly these ranks were caught, all with one report that has each one's line. */
  private static String report(Deadlock deadlock, Integer... caught) throws IOException {
    assertThat(IntStream.range(0, 4).filter(r -> Files.exists(folder.resolve(deadlock + "-" + r))))
        .containsExactly(caught);
    String report = null;
    for (int rank : caught) {
      List<String> parts =
          List.of(Files.readString(folder.resolve(deadlock + "-" + rank)).split("\n", 2));
      report = report == null ? parts.get(1) : report;
      assertThat(parts.get(1)).isEqualTo(report).contains(parts.get(0));
    }
    return report;
  }

  /** Two ranks receive from each other. */
  public static final class Uncaught {
    private Uncaught() {}

    public static void main(String[] args) {
      Muster.run(rank -> rank.world().receive(Slice.of(new int[1]), 1 - rank.id(), 0));
    }
  }
}
