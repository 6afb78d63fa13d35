package io.muster.test.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Counters;
import io.muster.Job;
import io.muster.JobFailedException;
import io.muster.Op;
import io.muster.Rank;
import io.muster.RankFailedException;
import io.muster.Slice;
import io.muster.bootstrap.Muster;
import io.muster.test.LocalJob;
import io.muster.test.launch.Commands;
import io.muster.test.launch.Launch;
import io.muster.test.launch.Sockets;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A warm job of three nodes, with ranks 0 and 1, 2, and 3. */
class JobTest {
  private static final int CALLERS = 12;
  private static final CyclicBarrier ALL_CALLS = new CyclicBarrier(4 * CALLERS);

  @AutoClose
  private static final LocalJob JOB = LocalJob.start(LocalJob.Link.SHARED_MEMORY, 2, 1, 1);

  @AutoClose("shutdownNow")
  private final ExecutorService threads = Executors.newCachedThreadPool();

  /** No call can end before all have started on all ranks, so none may wait for another's turn. */
  @Test
  void callsFromEveryJvmRunAtOnceEachInAWorldOfItsOwn() throws Exception {
    List<Future<List<Long>>> calls = new ArrayList<>();
    for (int caller = 0; caller < CALLERS; caller++) {
      Job job = JOB.job(caller % 3);
      long value = 100L * caller;
      calls.add(threads.submit(() -> job.call(rank -> meetAndSum(rank, value))));
    }
    for (int caller = 0; caller < CALLERS; caller++) {
      long sum = 400L * caller;
      assertThat(calls.get(caller).get()).containsExactly(sum, sum + 1, sum + 2, sum + 3);
    }
  }

  private static long meetAndSum(Rank rank, long value) throws Exception {
    rank.world().sendObject(value, (rank.id() + 1) % 4, 0);
    ALL_CALLS.await();
    long received = rank.world().receiveObject(Long.class, (rank.id() + 3) % 4, 0).value();
    return rank.world().allReduce(received, Op.SUM) + rank.id();
  }

  @Test
  void streamsOfCallsFromEveryJvmGoOnBesideARunThatWaits() throws Exception {
    CountDownLatch streams = new CountDownLatch(3);
    Future<?> run = threads.submit(() -> JOB.run(rank -> streams.await()));
    List<Future<?>> callers = new ArrayList<>();
    for (int jvm = 0; jvm < 3; jvm++) {
      Job job = JOB.job(jvm);
      callers.add(
          threads.submit(
              () -> {
                for (int calls = 1; streams.getCount() > 0; calls++) {
                  assertThat(job.call(rank -> rank.world().allReduce(1, Op.SUM))).containsOnly(4L);
                  if (calls == 20) {
                    streams.countDown();
                  }
                }
              }));
    }
    for (Future<?> caller : callers) {
      caller.get();
    }
    run.get();
  }

  @Test
  void aLocalValueStaysOnItsRankAcrossRunsCallsAndTasks() {
    JOB.run(
        rank -> {
          Replica.count(rank);
          rank.world().submit(3, Replica::count);
        });
    assertThat(JOB.job(1).call(Replica::count)).containsExactly(2L, 102L, 202L, 306L);
    assertThat(JOB.job(2).call(Replica::count)).containsExactly(3L, 103L, 203L, 307L);
  }

  @Test
  void aThrowingProgramFailsItsCallEvenIfThePeersRecoverAndLeavesTheJobUsable() {
    assertThatThrownBy(() -> JOB.job(0).call(JobTest::throwOnRankTwo))
        .isInstanceOf(JobFailedException.class)
        .hasMessageContaining("rank 2")
        .cause()
        .isInstanceOf(IOException.class)
        .hasMessage("a bug");
    assertThatThrownBy(() -> JOB.run(JobTest::throwOnRankTwo))
        .isInstanceOf(JobFailedException.class)
        .hasRootCauseMessage("a bug");

    assertThat(JOB.job(1).call(Rank::id)).containsExactly(0, 1, 2, 3);
    assertThat(JOB.job(0).counters().deaths()).isZero();
  }

  private static int throwOnRankTwo(Rank rank) throws IOException {
    if (rank.id() == 2) {
      throw new IOException("a bug");
    }
    assertThatThrownBy(rank.world()::barrier).isInstanceOf(RankFailedException.class);
    return rank.world().shrink().size();
  }

  @Test
  void statusAndCountersShowWhatWaitsAndWhatHasMoved() throws Exception {
    Counters before = JOB.job(2).counters();
    CountDownLatch seen = new CountDownLatch(1);
    AtomicInteger received = new AtomicInteger();
    Future<?> run =
        threads.submit(
            () ->
                JOB.run(
                    rank -> {
                      Slice data = Slice.of(new byte[10_000]);
                      if (rank.id() == 0) {
                        rank.world().send(data, 3, 5);
                        seen.await();
                        rank.world().send(data, 3, 77);
                      } else if (rank.id() == 3) {
                        received.addAndGet((int) rank.world().receive(data, 0, 77).length());
                        received.addAndGet((int) rank.world().receive(data, 0, 5).length());
                      }
                    }));
    try {
      Commands.eventually(() -> JOB.job(1).status().matches("(?s).*tag 77.*unreceived messages.*"));
      assertThat(JOB.job(1).status())
          .containsPattern("rank 3 on localhost.*receive.*tag 77.*for rank 0")
          .contains("JobTest.java");
      assertThat(JOB.job(2).counters().pendingReceives()).isEqualTo(1);
      assertThat(JOB.job(2).counters().unreceivedMessages()).isEqualTo(1);
    } finally {
      seen.countDown();
    }
    run.get();

    Counters after = JOB.job(2).counters();
    assertThat(after.bytesReceived() - before.bytesReceived()).isGreaterThanOrEqualTo(20_000);
    assertThat(received).hasValue(20_000);
    assertThat(after.messagesSent()).isGreaterThan(before.messagesSent());
    assertThat(after.pendingReceives() + after.unreceivedMessages()).isZero();
  }

  @Test
  void closeWithdrawsOneJvmAndTheOthersGoOn() {
    try (LocalJob job = LocalJob.start(LocalJob.Link.SHARED_MEMORY, 1, 1, 1)) {
      assertThat(job.job(0).call(Rank::id)).containsExactly(0, 1, 2);

      job.job(0).close();
      job.job(0).close();

      assertThatIllegalStateException().isThrownBy(() -> job.job(0).call(Rank::id));
      assertThat(job.job(0).counters().messagesSent()).isPositive();
      assertThat(job.job(2).call(rank -> List.of(rank.id(), rank.world().rank())))
          .containsExactly(List.of(1, 0), List.of(2, 1));
      assertThat(job.job(2).counters().deaths()).isZero();
      job.job(1).close();
      assertThat(job.job(2).call(Rank::id)).containsExactly(2);
    }
  }

  @Test
  void twoProcessesJoinCallEachOtherAndOneLeaves() throws IOException {
    String coordinator = "127.0.0.1:" + Sockets.freePort();
    String secret = UUID.randomUUID().toString();
    try (Launch other =
            Launch.java(Replica.class, "-XX:TieredStopAtLevel=1")
                .args(coordinator)
                .env("TEST_SECRET", secret)
                .start();
        Job job = Muster.builder().join(coordinator, 0, 2).secret(secret).start()) {
      long own = ProcessHandle.current().pid();
      for (int i = 0; i < 20; i++) {
        assertThat(job.call(rank -> ProcessHandle.current().pid()))
            .containsExactly(own, other.pid(), other.pid());
      }
      other.awaitLine("counted \\[20, 120, 220]");
      other.endInput();
      other.assertExit(0);
      assertThat(job.call(Replica::count)).containsExactly(21L);
    }
  }

  public static final class Replica {
    private Replica() {}

    public static void main(String[] args) throws IOException {
      try (Job job =
          Muster.builder()
              .ranks(2)
              .join(args[0], 1, 2)
              .secret(System.getenv("TEST_SECRET"))
              .start()) {
        for (int i = 1; i < 20; i++) {
          job.call(Replica::count);
        }
        System.out.println("counted " + job.call(Replica::count));
        System.in.readAllBytes();
      }
    }

    static long count(Rank rank) {
      return rank.local(AtomicLong.class, () -> new AtomicLong(100L * rank.id())).incrementAndGet();
    }
  }
}
