package io.muster.test.deadlock;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Slice;
import io.muster.bootstrap.Muster;
import io.muster.test.launch.Launch;
import io.muster.testkit.MusterTestKit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Each deadlock takes two seconds to find, so they all run at once. */
class DeadlockTest {
  private static final Map<Deadlock, List<Deadlock.Caught>> CAUGHT = new ConcurrentHashMap<>();
  private static Launch uncaught;

  @BeforeAll
  static void deadlockInEveryWay() {
    uncaught = Launch.run(Uncaught.class, "-n", "2", "--ranks-per-jvm", "2").start();
    try (MusterTestKit kit = MusterTestKit.builder().jvms(2).ranksPerJvm(2).start()) {
      Stream.of(Deadlock.values())
          .map(
              each ->
                  CompletableFuture.runAsync(
                      () -> CAUGHT.put(each, kit.call(rank -> each.suffer(rank.world()))),
                      body -> new Thread(body).start()))
          .toList()
          .forEach(CompletableFuture::join);
    }
  }

  @AfterAll
  static void stop() {
    uncaught.close();
  }

  @Test
  void aRingOfReceivesShowsItsCycle() {
    assertThat(report(Deadlock.RING, 0, 1, 2, 3))
        .contains("cycle: rank 0 -> 1 -> 2 -> 3 -> 0")
        .containsPattern("rank 3 on .* in receive.*tag 7.*, for rank 0");
  }

  @Test
  void aWrongTagShowsTheMessageThatNearlyMatched() {
    assertThat(report(Deadlock.WRONG_TAG, 0, 2))
        .contains("cycle: rank 0 -> 2 -> 0")
        .containsPattern("rank 2 on .* in receive.*tag 42")
        .containsPattern("rank 2 has not received: .*tag 41");
  }

  @Test
  void largeSendsHeadToHeadShowBothSends() {
    assertThat(report(Deadlock.LARGE_SENDS, 0, 1, 2, 3))
        .contains("cycle: rank 0 -> 2 -> 0")
        .containsPattern("rank 0 on .* in send.*tag 5.*, for rank 2")
        .containsPattern("rank 2 on .* in send.*tag 5.*, for rank 0");
  }

  @Test
  void aRankThatSkipsACollectiveIsShownInItsOwnCall() {
    assertThat(report(Deadlock.COLLECTIVE_SKIPPED, 0, 1, 2, 3))
        .contains("cycle: ")
        .containsPattern("ranks 0-2 on .* in allReduce")
        .containsPattern("rank 3 on .* in receive");
  }

  @Test
  void aRankThatReturnsInsteadOfJoiningACollectiveIsNamed() {
    assertThat(report(Deadlock.COLLECTIVE_LEFT, 0, 1, 2))
        .contains("needed, but returned: rank 3")
        .containsPattern("ranks 0-2 on .* in barrier");
  }

  @Test
  void aBarrierShortOfOneArrivalShowsTheGeneration() {
    assertThat(report(Deadlock.BARRIER_SHORT, 0, 1, 2, 3))
        .containsPattern("ranks 0-3 on .* in generation 0 of a barrier");
  }

  @Test
  void locksTakenInOppositeOrdersShowTheirHolders() {
    assertThat(report(Deadlock.CROSSED_LOCKS, 0, 2))
        .contains("cycle: rank 0 -> 2 -> 0", "in lock(3), for rank 2", "in lock(1), for rank 0");
  }

  @Test
  void aReceiveFromAReturnedRankFailsAloneSoThatItsRankCanFreeTheOthers() {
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
  void halosExchangesAndFilesShowWhomTheyWaitFor() {
    assertThat(report(Deadlock.HALO_SKIPPED, 2))
        .containsPattern("rank 2 on .* in halo.*, for rank 3");
    assertThat(report(Deadlock.EXCHANGE_UNANSWERED, 0, 1, 2, 3))
        .containsPattern("rank 0 on .* in receive.*tag 4. in an exchange.*, for rank 1")
        .containsPattern("rank 0 has not received: .*tag 3");
    assertThat(report(Deadlock.FILE_SKIPPED, 0, 1, 2)).contains("needed, but returned: rank 3");
  }

  /** Checks that exactly these ranks were caught, all with one report that has each one's line. */
  private static String report(Deadlock deadlock, Integer... ranks) {
    List<Deadlock.Caught> caught = CAUGHT.get(deadlock).stream().filter(Objects::nonNull).toList();
    assertThat(caught).extracting(Deadlock.Caught::rank).containsExactly(ranks);
    String report = caught.get(0).report();
    caught.forEach(each -> assertThat(each.report()).isEqualTo(report).contains(each.line()));
    return report;
  }

  /**
   * Two ranks receive from each other, after a virtual thread has come and gone if there are any.
   */
  public static final class Uncaught {
    private Uncaught() {}

    public static void main(String[] args) throws Exception {
      if (Runtime.version().feature() >= 21) {
        Runnable nap = () -> LockSupport.parkNanos(1_000_000);
        ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, nap))
            .join();
      }
      Muster.run(rank -> rank.world().receive(Slice.of(new int[1]), 1 - rank.id(), 0));
    }
  }
}
