package io.muster.runtime.window;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.runtime.control.ControlMessage;
import io.muster.runtime.window.TestWindow.Asked;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The lock of rank 0, as it moves between its word and its queue. */
class LockWordTest {
  private static final int RANKS = 4;

  private TestWindow window;

  /** A claim of the model. One that the word has granted has no grant to wait for. */
  private record Claim(Asked asked, boolean shared) {
    boolean isHeld() {
      return asked.grant() == null || asked.grant().isSettled();
    }
  }

  /** Starts a window in which so many ranks have a seat. */
  private void start(int seated) {
    window = new TestWindow(RANKS, "/dev/shm");
    for (int rank = 0; rank < seated; rank++) {
      for (int i = 0; i <= OriginLock.CLAIMS_BEFORE_SEAT; i++) {
        Asked asked = window.ask(rank, 0, false);
        asked.grant().await();
        asked.hold().close();
      }
    }
    window.group.deliver();
  }

  private OriginLock.Hold tryLock(int rank, boolean shared) {
    return window.at(rank).route(0).lock.tryLock(shared);
  }

  @Test
  void seatedRanksLockAndUnlockWithNoMessage() {
    start(RANKS);
    window.group.member(0).onControl = (source, message) -> assertThat(message).isNull();

    OriginLock.Hold first = tryLock(1, true);
    OriginLock.Hold second = tryLock(2, true);
    assertThat(tryLock(3, false)).isNull();
    first.close();
    first.close();
    assertThat(tryLock(3, false)).isNull();
    second.close();
    OriginLock.Hold writer = tryLock(3, false);
    assertThat(tryLock(1, true)).isNull();
    writer.close();
    window.group.deliver();
    window.at(0).close();
  }

  @Test
  void noReaderOvertakesAWaiterAndTheWordWorksAgainAfterwards() {
    start(RANKS);
    OriginLock.Hold reader = tryLock(1, true);
    Asked writer = window.ask(2, 0, false);
    window.group.deliver();
    assertThat(tryLock(3, true)).isNull();
    assertThat(window.protocol(0).lockWaits()).isEqualTo(Map.of(2, List.of(1)));

    reader.close();
    writer.grant().await();
    writer.hold().close();
    assertThat(tryLock(3, true)).isNotNull();
    window.at(0).close();
  }

  @Test
  void aLockThatTheWordGrantedPassesOnWhenItsHolderDiesOrClosesTheWindow() {
    start(RANKS);
    assertThat(tryLock(1, false)).isNotNull();
    window.group.member(0).mailbox().markFailed(1);
    window.protocol(0).onDeath(1);
    assertThat(tryLock(2, false)).isNotNull();

    window.at(2).close();
    window.group.deliver();
    assertThat(tryLock(2, false)).isNull();
    assertThat(tryLock(3, false)).isNotNull();
    window.at(0).close();
  }

  /**
   * Ranks claim, give up and unlock at random, several claims at a time, while each rank's messages
   * to the target are held up for a random while. Now and then the target closes its window.
   */
  @Test
  void aWriterIsAlwaysAloneAndNoClaimIsLeftBehind() {
    int byWord = 0;
    for (int seed = 0; seed < 150; seed++) {
      Random random = new Random(seed);
      start(RANKS - seed % 2);
      List<Queue<ControlMessage>> inFlight =
          Stream.<Queue<ControlMessage>>generate(ArrayDeque::new).limit(RANKS).toList();
      window.group.member(0).onControl = (source, message) -> inFlight.get(source).add(message);
      List<Claim> claims = new ArrayList<>();
      for (int step = 0; step < 400; step++) {
        int rank = 1 + random.nextInt(RANKS - 1);
        int choice = random.nextInt(10);
        if (choice < 2 && claims.size() < 3) {
          boolean shared = random.nextBoolean();
          OriginLock.Hold hold = tryLock(rank, shared);
          byWord += hold == null ? 0 : 1;
          claims.add(
              new Claim(
                  hold != null ? new Asked(hold, null) : window.ask(rank, 0, shared), shared));
        } else if (choice < 4 && !claims.isEmpty()) {
          int which = random.nextInt(claims.size());
          if (claims.get(which).isHeld() || random.nextInt(4) == 0) {
            claims.remove(which).asked.hold().close();
          }
        } else if (step == 300 && seed % 3 == 0) {
          window.at(0).close();
        } else if (choice < 7) {
          window.group.deliver();
        } else {
          pass(inFlight.get(rank).poll(), rank);
        }
        List<Claim> held = claims.stream().filter(Claim::isHeld).toList();
        assertThat(held.size() < 2 || held.stream().allMatch(Claim::shared))
            .as("seed %d, step %d", seed, step)
            .isTrue();
      }
      claims.forEach(claim -> claim.asked.hold().close());
      Asked last = window.ask(1, 0, false);
      window.group.deliver();
      for (int rank = 0; rank < RANKS; rank++) {
        for (ControlMessage message : inFlight.get(rank)) {
          pass(message, rank);
        }
      }
      last.grant().await();
      window.at(0).close();
    }
    assertThat(byWord).isGreaterThan(200);
  }

  private void pass(ControlMessage message, int source) {
    if (message != null) {
      window.protocol(0).onMessage(source, (LockMessage) message);
    }
  }
}
