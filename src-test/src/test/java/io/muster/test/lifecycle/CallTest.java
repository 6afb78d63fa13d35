package io.muster.test.lifecycle;

import static io.muster.test.launch.Commands.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Communicator;
import io.muster.Job;
import io.muster.JobBusyException;
import io.muster.JobFailedException;
import io.muster.Op;
import io.muster.Rank;
import io.muster.RevokedException;
import io.muster.WaitInterruptedException;
import io.muster.WaitTimeoutException;
import io.muster.bootstrap.Muster;
import io.muster.test.LocalJob;
import io.muster.test.launch.Launch;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Deadlines, cancellation and health, on three nodes of one rank each. */
class CallTest {
  @AutoClose
  private static final LocalJob JOB =
      LocalJob.start(LocalJob.Link.SHARED_MEMORY, Map.of("muster.max-calls", "300"), null, 1, 1, 1);

  private static final Semaphore BEGUN = new Semaphore(0);
  private static final BlockingQueue<String> ENDINGS = new LinkedBlockingQueue<>();

  /** Rank 0 sleeps, rank 1 computes, and rank 2 waits for a task that sleeps on rank 0. */
  private static int neverEnds(Rank rank) {
    try {
      switch (rank.id()) {
        case 0 -> sleep();
        case 1 -> {
          BEGUN.release();
          while (!Thread.interrupted()) {
            Thread.yield();
          }
        }
        default ->
            rank.world()
                .submit(
                    0,
                    there -> {
                      sleep();
                      ENDINGS.add("task");
                      return 0;
                    })
                .await();
      }
    } catch (RevokedException | WaitInterruptedException expected) {
      // The stop does both.
    }
    try {
      rank.world().shrink();
    } catch (RevokedException e) {
      ENDINGS.add("rank " + rank.id() + (rank.world().isRevoked() ? " revoked" : ""));
    }
    return 0;
  }

  private static void sleep() {
    BEGUN.release();
    try {
      new CountDownLatch(1).await();
    } catch (InterruptedException expected) {
      // That is the stop.
    }
  }

  private static void assertStoppedEverywhere() throws InterruptedException {
    assertThat(List.of(ENDINGS.take(), ENDINGS.take(), ENDINGS.take(), ENDINGS.take()))
        .containsExactlyInAnyOrder("task", "rank 0 revoked", "rank 1 revoked", "rank 2 revoked");
    assertNothingIsLeft();
  }

  private static void assertNothingIsLeft() {
    assertThat(eventually(() -> JOB.job(0).status().strip().equals("ranks 0-2 on localhost: idle")))
        .as(JOB.job(0).status())
        .isTrue();
    assertThat(eventually(() -> JOB.job(1).counters().activeCalls() == 0)).isTrue();
    assertThat(JOB.job(1).call(rank -> rank.world().allReduce(1, Op.SUM)))
        .containsExactly(3L, 3L, 3L);
  }

  @Test
  void cancellingOrCompletingAFutureStopsTheWorkOnEveryRank() throws InterruptedException {
    long failed = JOB.job(1).counters().failedCalls();
    for (Consumer<CompletableFuture<List<Integer>>> stop :
        List.<Consumer<CompletableFuture<List<Integer>>>>of(
            f -> f.cancel(false), f -> f.complete(List.of()))) {
      CompletableFuture<List<Integer>> future = JOB.job(1).callAsync(CallTest::neverEnds);
      BEGUN.acquire(3);
      stop.accept(future);
      assertStoppedEverywhere();
    }
    assertThat(JOB.job(1).counters().failedCalls()).isEqualTo(failed + 2);
  }

  @Test
  void anInterruptOfTheCallerStopsTheCall() throws Exception {
    FutureTask<List<Integer>> call = new FutureTask<>(() -> JOB.job(1).call(CallTest::neverEnds));
    Thread caller = new Thread(call);
    caller.start();
    BEGUN.acquire(3);
    caller.interrupt();
    assertThatThrownBy(call::get).hasCauseInstanceOf(WaitInterruptedException.class);
    assertStoppedEverywhere();
  }

  @Test
  void aDeadlineStopsACallAtWhateverStepItHasReached() {
    for (long micros = 0; micros < 20_000; micros += 1 + micros / 8) {
      Duration deadline = Duration.ofNanos(1000 * micros);
      assertThatThrownBy(
              () ->
                  JOB.job(1)
                      .call(
                          rank -> {
                            Thread.sleep(Long.MAX_VALUE);
                            return 0;
                          },
                          deadline))
          .isInstanceOf(WaitTimeoutException.class);
    }
    assertNothingIsLeft();
    assertThat(JOB.job(0).call(Rank::id, Duration.ofSeconds(Long.MAX_VALUE)))
        .containsExactly(0, 1, 2);
  }

  @Test
  void aRankThatReturnedWithoutAskingForItsWorldServesTasksAndRecovery() {

    assertThat(
            JOB.job(1)
                .call(
                    rank -> {
                      if (rank.id() != 2) {
                        return "";
                      }
                      assertThat(
                              eventually(
                                  () ->
                                      JOB.job(2)
                                          .status()
                                          .contains("ranks 0-1 on localhost: returned")))
                          .isTrue();
                      Communicator world = rank.world();
                      int size = world.submit(0, there -> there.world().size()).await();
                      return size + " " + world.agree(true).value();
                    }))
        .containsExactly("", "", "3 true");
  }

  @Test
  void aWorldFirstAskedForAfterItsCallHasItsSizeAndRefusesToCommunicate() {
    List<Rank> kept = new CopyOnWriteArrayList<>();
    try (Job job = Muster.builder().ranks(2).provide(List.class, kept).start()) {
      job.call(CallTest::keep);
      assertThat(kept).hasSize(2);
      for (Rank rank : kept) {
        assertThat(List.of(rank.world().rank(), rank.world().size())).containsExactly(rank.id(), 2);
        assertThatThrownBy(rank.world()::barrier)
            .isInstanceOf(IllegalStateException.class)
            .hasMessage("the run has ended");
      }
    }
  }

  @SuppressWarnings("unchecked")
  private static boolean keep(Rank rank) {
    return rank.local(List.class).add(rank);
  }

  @Test
  void aFutureGivesTheResultsOrTheFailure() {
    assertThat(
            JOB.job(2)
                .callAsync(Rank::id)
                .thenApply(ids -> JOB.job(2).call(rank -> ids.size()))
                .join())
        .containsExactly(3, 3, 3);
    assertThatThrownBy(JOB.job(2).callAsync(rank -> 1 / rank.id())::join)
        .cause()
        .isInstanceOf(JobFailedException.class)
        .hasCauseInstanceOf(ArithmeticException.class);
  }

  @Test
  void theCallPastTheLimitIsRefusedAndTheRestTakeFewPlatformThreadsWhereTheJdkAllows()
      throws InterruptedException {
    int before = Thread.getAllStackTraces().size();
    List<CompletableFuture<List<Integer>>> calls =
        Stream.generate(
                () ->
                    JOB.job(1)
                        .callAsync(
                            rank -> {
                              sleep();
                              return 0;
                            }))
            .limit(300)
            .toList();
    BEGUN.acquire(900);
    assertThatThrownBy(() -> JOB.job(1).callAsync(Rank::id))
        .isInstanceOf(JobBusyException.class)
        .hasMessageContaining("muster.max-calls");
    assertThat(JOB.job(0).call(Rank::id)).containsExactly(0, 1, 2);
    assertThat(Thread.getAllStackTraces().size() - before)
        .isLessThan(Runtime.version().feature() >= 24 ? 300 : 1000);
    calls.forEach(call -> call.cancel(true));
    assertNothingIsLeft();
  }

  @Test
  void ranksGetWhatWasProvidedAndAreToldWhatWasNot() {
    AtomicInteger bean = new AtomicInteger();
    try (Job job = Muster.builder().ranks(2).provide(AtomicInteger.class, bean).start()) {
      job.call(rank -> rank.local(AtomicInteger.class).incrementAndGet());
      assertThat(bean).hasValue(2);
      assertThatThrownBy(() -> job.call(rank -> rank.local(String.class)))
          .cause()
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContaining("java.lang.String");
      job.call(rank -> rank.local(String.class, () -> "rank " + rank.id()));
      assertThat(job.call(rank -> rank.local(String.class))).containsExactly("rank 0", "rank 1");
    }
  }

  @Test
  void aListenerHearsEachChangeInOrderAndTheStatusNamesWhoIsGone() throws InterruptedException {
    BlockingQueue<String> heard = new LinkedBlockingQueue<>();
    try (LocalJob job = LocalJob.start(LocalJob.Link.SHARED_MEMORY, 1, 2, 1)) {
      job.job(0)
          .onChange(
              members -> heard.add(members.stream().map(Job.Member::ranks).toList().toString()));
      job.job(0).onChange(members -> heard.add("closed")).close();
      assertThat(List.of(heard.remove(), heard.remove()))
          .containsExactly("[[0], [1, 2], [3]]", "closed");
      assertThat(job.job(1).members())
          .extracting(Job.Member::isSelf)
          .containsExactly(false, true, false);

      job.job(2).close();
      assertThat(heard.take()).isEqualTo("[[0], [1, 2]]");
      assertThatThrownBy(
              () ->
                  job.job(0)
                      .call(
                          rank -> {
                            if (rank.id() == 1) {
                              rank.crash();
                            }
                            return 0;
                          }))
          .isInstanceOf(JobFailedException.class);
      assertThat(heard.take()).isEqualTo("[[0], [2]]");
      assertThat(job.job(0).status())
          .contains(
              "rank 1 on localhost: gone (crashed)",
              "rank 3 on localhost: gone (has left the job)");

      assertThat(job.job(0).isRunning()).isTrue();
      job.job(0).close();
      assertThat(heard.take()).isEqualTo("[]");
      assertThat(job.job(0).isRunning()).isFalse();
      assertThat(job.job(0).members()).isEmpty();
    }
  }

  @Test
  void aJvmThatDiesAfterItsPartHasReturnedDoesNotFailTheJob() {
    assertThat(Launch.run(DiesWhenDone.class, "-n", "2").finish(0).stdout()).isEqualTo("1 left\n");
  }

  public static final class DiesWhenDone {
    private DiesWhenDone() {}

    public static void main(String[] args) throws InterruptedException {
      AtomicInteger own = new AtomicInteger();
      try (Job job = Muster.builder().start()) {
        job.run(rank -> own.set(rank.id()));
        if (own.get() == 1) {
          Runtime.getRuntime().halt(9);
        }
        Semaphore changes = new Semaphore(0);
        job.onChange(members -> changes.release());
        while (job.members().size() > 1) {
          changes.acquire();
        }
        job.run(rank -> System.out.println(rank.world().size() + " left"));
      }
    }
  }
}
