package io.muster.test.services;

import static io.muster.test.launch.Commands.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Job;
import io.muster.Op;
import io.muster.Rank;
import io.muster.Task;
import io.muster.runtime.event.Driver;
import io.muster.runtime.facade.RankFacade;
import io.muster.test.LocalJob;
import io.muster.test.launch.Launch;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class LoadTest {
  private static final CountDownLatch HELD = new CountDownLatch(1);

  @Test
  void hundredsOfCallsThatStandStillAreAllInspectedAndOtherCallsGoOn() {
    int count = 300;
    try (LocalJob jobs = LocalJob.start(LocalJob.Link.TCP, 1, 1)) {
      Job job = jobs.job(0);
      List<CompletableFuture<List<Long>>> calls = new ArrayList<>();
      for (int i = 0; i < count; i++) {
        long own = i;
        calls.add(job.callAsync(rank -> sumLate(rank, own)));
      }
      // The deadlock check begins once a wait has lasted 1.5 s.
      assertThat(eventually(() -> job.status().matches("(?s).*waiting ([3-9]|\\d\\d+)\\..*")))
          .isTrue();
      assertThat(job.counters().activeCalls()).isEqualTo(count);
      assertThat(job.call(Rank::id)).containsExactly(0, 1);

      HELD.countDown();
      for (int i = 0; i < count; i++) {
        assertThat(calls.get(i).join()).containsExactly(2L * i, 2L * i);
      }
    }
  }

  private static long sumLate(Rank rank, long own) throws InterruptedException {
    if (rank.id() == 1) {
      HELD.await();
    }
    return rank.world().allReduce(own, Op.SUM);
  }

  @Test
  void callsThatWereStoppedWhileAPeerStoodStillLeaveNothingQueued() {
    assertThat(Launch.java(Impatient.class, "-Xmx64m").finish(0).stdout())
        .isEqualTo("0 under way, few queued\n[0, 1]\n");
  }

  /** Its stopped tasks would fill the heap eight times. */
  public static final class Impatient {
    private Impatient() {}

    public static void main(String[] args) {
      try (LocalJob jobs =
          LocalJob.start(LocalJob.Link.TCP, Map.of("muster.silence-timeout", "5m"), null, 1, 1)) {
        Job job = jobs.job(0);
        CompletableFuture<Void> resumed = Frozen.begin(job, 1);
        byte[] request = new byte[256 << 10];
        Task<Integer> task = rank -> request.length;
        for (int i = 0; i < 1000; i++) {
          job.callAsync(task).cancel(true);
          job.callOn(1, task).cancel(true);
        }
        long queued = job.counters().queuedSends();
        System.out.printf(
            "%d under way, %s queued%n", job.counters().activeCalls(), queued < 4 ? "few" : queued);
        resumed.complete(null);
        System.out.println(job.call(Rank::id));
      }
    }
  }

  /** Stops a node of this JVM from reading its links, by holding its lock. */
  private static final class Frozen {
    private static final CompletableFuture<Driver> NODE = new CompletableFuture<>();

    /** Returns what ends that when it is completed. */
    static CompletableFuture<Void> begin(Job job, int rankId) {
      job.callOn(rankId, rank -> NODE.complete(((RankFacade) rank).rankRun().driver())).join();
      CompletableFuture<Void> begun = new CompletableFuture<>();
      CompletableFuture<Void> resumed = new CompletableFuture<>();
      Runnable hold =
          () -> {
            begun.complete(null);
            resumed.join();
          };
      new Thread(() -> NODE.join().locked(hold)).start();
      begun.join();
      return resumed;
    }
  }
}
