package io.muster.test.services;

import static io.muster.test.launch.Commands.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Job;
import io.muster.JobBusyException;
import io.muster.JobFailedException;
import io.muster.Op;
import io.muster.Rank;
import io.muster.RankFailedException;
import io.muster.Task;
import io.muster.UserEvent;
import io.muster.WaitTimeoutException;
import io.muster.test.LocalJob;
import io.muster.testkit.MusterTestKit;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Calls on some ranks, in three JVMs of two ranks each. */
class CallOnTest {
  private static final int MAX_CALLS = 8;
  private static final Semaphore BEGUN = new Semaphore(0);

  private final Gate gate = new Gate();

  @AutoClose
  private final MusterTestKit kit =
      MusterTestKit.builder()
          .jvms(3)
          .ranksPerJvm(2)
          .configure(
              each ->
                  each.set("muster.silence-timeout", "5m")
                      .set("muster.max-calls", "" + MAX_CALLS)
                      .provide(Gate.class, gate))
          .start();

  private final Job job = kit.job(0);

  /** Holds tasks back, whatever interrupts them. */
  private static final class Gate {
    final Semaphore arrived = new Semaphore(0);
    final Semaphore open = new Semaphore(0);
    final CompletableFuture<UserEvent<Integer>> event = new CompletableFuture<>();

    static int pass(Rank rank) {
      Gate gate = rank.local(Gate.class);
      gate.arrived.release();
      gate.open.acquireUninterruptibly();
      return rank.id();
    }
  }

  private static String describe(Rank rank) {
    return "%d is %d of %d, sum %d"
        .formatted(
            rank.id(),
            rank.world().rank(),
            rank.world().size(),
            rank.world().allReduce(rank.id(), Op.SUM));
  }

  private static void assertLost(CompletableFuture<?> call, int rankId) {
    assertThatThrownBy(call::join)
        .cause()
        .isInstanceOf(JobFailedException.class)
        .cause()
        .isInstanceOfSatisfying(
            RankFailedException.class, lost -> assertThat(lost.ranks()).containsExactly(rankId));
  }

  @Test
  void theWorldIsTheRanksThatWereNamedInTheOrderOfTheirIds() {
    assertThat(job.callOn(1, CallOnTest::describe).join()).isEqualTo("1 is 0 of 1, sum 1");
    assertThat(job.callOn(4, CallOnTest::describe).join()).isEqualTo("4 is 0 of 1, sum 4");
    assertThat(job.callOn(Set.of(5, 2), CallOnTest::describe).join())
        .containsExactly("2 is 0 of 2, sum 7", "5 is 1 of 2, sum 7");
    assertThat(job.callOn(Set.of(3, 1, 2), CallOnTest::describe).join())
        .containsExactly("1 is 0 of 3, sum 6", "2 is 1 of 3, sum 6", "3 is 2 of 3, sum 6");
    assertThat(job.callEach(rank -> rank.world().size() + " " + rank.id()).values())
        .extracting(CompletableFuture::join)
        .containsExactly("1 0", "1 1", "1 2", "1 3", "1 4", "1 5");
    assertThat(job.<String>callOn(3, rank -> null).join()).isNull();
    assertThat(job.callOn(3, rank -> rank.world().submit(0, Rank::id).await()).join()).isEqualTo(3);
  }

  @Test
  void aFrozenJvmDelaysOnlyTheCallsThatIncludeItAndTimeoutsNameItsRanks() {
    kit.pause(2).now();
    Map<Integer, CompletableFuture<Integer>> each = job.callEach(Rank::id);
    assertThat(List.of(0, 1, 2, 3)).allMatch(id -> each.get(id).join().equals(id));
    assertThat(job.callOn(Set.of(0, 3), Rank::id).join()).containsExactly(0, 3);

    assertThatThrownBy(each.get(4).orTimeout(1, TimeUnit.MILLISECONDS)::join)
        .cause()
        .isInstanceOf(TimeoutException.class)
        .hasMessageContaining("rank 4 had not answered");
    assertThatThrownBy(() -> job.call(Rank::id, Duration.ofMillis(500)))
        .isInstanceOf(WaitTimeoutException.class)
        .hasMessageMatching(".*ranks (2|4)-5 had not answered");
    for (int i = 0; i < 4 * MAX_CALLS; i++) {
      job.callOn(4, Rank::id).cancel(true);
    }
    assertThat(job.counters().activeCalls()).isEqualTo(1);
    assertThat(job.callOn(2, Rank::id).join()).isEqualTo(2);

    kit.heal();
    // Its place in the queue was before all that were stopped.
    assertThat(each.get(5).join()).isEqualTo(5);
  }

  @Test
  void aTimeoutNamesTheRanksThatAreStillRunning() throws InterruptedException {
    CompletableFuture<List<Integer>> call =
        job.callAsync(rank -> rank.id() == 1 || rank.id() == 4 ? Gate.pass(rank) : 0);
    gate.arrived.acquire(2);
    assertThat(eventually(() -> timeoutOf(call).endsWith("ranks 1, 4 had not answered"))).isTrue();
    gate.open.release(2);
    assertThat(call.join()).containsExactly(0, 1, 0, 0, 4, 0);
  }

  private static String timeoutOf(CompletableFuture<?> call) {
    try {
      return "answered " + call.get(1, TimeUnit.MILLISECONDS);
    } catch (Exception e) {
      return e.getMessage();
    }
  }

  @Test
  void theFirstErrorReachesTheCallerWhileOtherRanksStillRun() {
    Task<Integer> task =
        rank -> {
          if (rank.id() == 5) {
            rank.local(Gate.class).arrived.acquire(2);
            throw new ArithmeticException("the cause");
          } else if (rank.id() < 2) {
            return Gate.pass(rank);
          }
          try {
            return (int) rank.world().allReduce(1, Op.SUM);
          } catch (RuntimeException echo) {
            throw new IllegalStateException("a consequence", echo);
          }
        };
    assertThatThrownBy(() -> job.call(task))
        .isInstanceOf(JobFailedException.class)
        .hasMessageContaining("rank 5")
        .cause()
        .isInstanceOf(ArithmeticException.class);
    assertThat(job.counters().activeCalls()).isEqualTo(1);
    gate.open.release(2);
    assertThat(eventually(() -> job.counters().activeCalls() == 0)).isTrue();
    assertThat(job.counters().failedCalls()).isEqualTo(1);
  }

  @Test
  void anErrorStopsTheOtherRanksAndTheThrowersOwnTasks() {
    Task<Integer> sleeper =
        rank -> {
          rank.local(Gate.class).arrived.release();
          Thread.sleep(Long.MAX_VALUE);
          return 0;
        };
    Task<Integer> thrower =
        rank -> {
          var unused = rank.world().submit(rank.world().size() - 1, sleeper);
          rank.local(Gate.class).arrived.acquire();
          throw new ArithmeticException();
        };
    assertThatThrownBy(job.callOn(3, thrower)::join)
        .hasRootCauseInstanceOf(ArithmeticException.class);
    assertThatThrownBy(
            job.callOn(Set.of(2, 4), rank -> rank.id() == 2 ? thrower.call(rank) : 0)::join)
        .hasRootCauseInstanceOf(ArithmeticException.class);
    assertThat(eventually(() -> job.status().lines().allMatch(line -> line.endsWith("idle"))))
        .isTrue();
  }

  @Test
  void aCallFailsForARankThatIsMissingOrDiesAndForNoOther() throws InterruptedException {
    assertLost(job.callOn(9, Rank::id), 9);
    assertThatIllegalArgumentException().isThrownBy(() -> job.callOn(-1, Rank::id));
    assertThatIllegalArgumentException().isThrownBy(() -> job.callOn(Set.of(), Rank::id));

    CompletableFuture<Integer> doomed = job.callOn(4, Gate::pass);
    CompletableFuture<List<Integer>> spared = job.callOn(Set.of(1, 2), Gate::pass);
    gate.arrived.acquire(3);
    kit.killJvm(2).now();
    assertLost(doomed, 4);
    gate.open.release(3);
    assertThat(spared.join()).containsExactly(1, 2);

    kit.kill(3).now();
    assertLost(job.callOn(3, Rank::id), 3);
    assertLost(job.callOn(Set.of(0, 2, 5), Gate::pass), 5);
    assertThat(gate.arrived.availablePermits()).isZero();
  }

  @Test
  void stoppedCallsThatRunOnAreBoundedByTheJvmThatRunsThem() throws InterruptedException {
    for (int i = 0; i < MAX_CALLS; i++) {
      CompletableFuture<Integer> call = job.callOn(2, Gate::pass);
      gate.arrived.acquire();
      call.cancel(true);
    }
    assertThatThrownBy(job.callOn(2, Rank::id)::join).hasCauseInstanceOf(JobBusyException.class);
    assertThat(kit.job(2).callOn(2, Rank::id).join()).isEqualTo(2);

    Map<Integer, CompletableFuture<Integer>> first = kit.job(2).callEach(Gate::pass);
    assertThatThrownBy(() -> kit.job(2).callEach(Rank::id)).isInstanceOf(JobBusyException.class);
    assertThat(kit.job(2).counters().activeCalls()).isEqualTo(6);
    gate.open.release(MAX_CALLS + 6);
    first.values().forEach(CompletableFuture::join);
  }

  @Test
  void aJvmThatClosesFirstSendsTheWholeOfItsLastAnswer() throws InterruptedException {
    try (LocalJob real = LocalJob.start(LocalJob.Link.TCP, 1, 1)) {
      CompletableFuture<byte[]> answer =
          real.job(0)
              .callOn(
                  1,
                  rank -> {
                    BEGUN.release();
                    return new byte[24 << 20];
                  });
      BEGUN.acquire();
      real.job(1).close();
      assertThat(answer.join().length).isEqualTo(24 << 20);
    }
  }

  @Test
  void aRankThatWaitsForTheAnswerOfAnotherCallIsNotDeadlocked() {
    CompletableFuture<Integer> slow = job.callOn(2, Gate::pass);
    CompletableFuture<Integer> waiter =
        job.callOn(
            0,
            rank -> {
              UserEvent<Integer> answer = rank.world().newEvent();
              rank.local(Gate.class).event.complete(answer);
              return answer.await();
            });
    var unused = slow.thenAcceptBoth(gate.event, (id, answer) -> answer.trigger(id));
    assertThat(
            eventually(
                () -> waiter.isDone() || job.status().matches("(?s).*waiting ([3-9]|\\d\\d).*")))
        .isTrue();
    gate.open.release();
    assertThat(waiter.join()).isEqualTo(2);
  }

  @Test
  void aStopDoesNotInterruptTheMakingOfALocalValue() throws InterruptedException {
    Task<String> task = rank -> rank.local(String.class, () -> load(rank.local(Gate.class)));
    CompletableFuture<String> maker = job.callOn(0, task);
    gate.arrived.acquire();
    CompletableFuture<String> follower = job.callOn(0, task);
    maker.cancel(true);
    follower.cancel(true);
    assertThat(eventually(() -> job.counters().activeCalls() == 1)).isTrue();

    gate.open.release();
    assertThat(job.callOn(0, task).join()).isEqualTo("loaded");
    assertThat(gate.arrived.availablePermits()).isZero();
  }

  private static String load(Gate gate) {
    gate.arrived.release();
    try {
      gate.open.acquire();
      return "loaded";
    } catch (InterruptedException e) {
      return "interrupted";
    }
  }

  @Test
  void theInterruptThatWaitedForALocalValueComesAfterIt() throws InterruptedException {
    CompletableFuture<Integer> call =
        job.callOn(
            0,
            rank -> {
              rank.local(String.class, () -> load(rank.local(Gate.class)));
              Thread.sleep(Long.MAX_VALUE);
              return 0;
            });
    gate.arrived.acquire();
    call.cancel(true);
    gate.open.release();
    assertThat(eventually(() -> job.counters().activeCalls() == 0)).isTrue();
  }
}
