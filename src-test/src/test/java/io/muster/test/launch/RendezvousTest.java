package io.muster.test.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Job;
import io.muster.JobFailedException;
import io.muster.Op;
import io.muster.Rank;
import io.muster.WaitInterruptedException;
import io.muster.bootstrap.Muster;
import io.muster.test.launch.Programs.Replica;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** JVMs that meet with no launcher. Where no process has to die, they share the test's own. */
@Tag("slow")
class RendezvousTest {
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private String coordinator;

  @BeforeEach
  void pickAPort() throws IOException {
    coordinator = "127.0.0.1:" + Sockets.freePort();
  }

  @AfterEach
  void stopWaiting() {
    threads.shutdownNow();
  }

  private Muster.Builder member(int index, int jvms) {
    return Muster.builder().join(coordinator, index, jvms).secret(Replica.SECRET);
  }

  private Launch replica(int index, int jvms) {
    return Launch.java(Replica.class).args(coordinator, "" + index, "" + jvms).start();
  }

  private static void assertRefused(Muster.Builder builder, String... reason) {
    assertThatThrownBy(builder::start)
        .isInstanceOf(JobFailedException.class)
        .hasMessageContainingAll(reason);
  }

  @Test
  void misfitsAreToldWhyAndTheJobStillForms() throws Exception {
    Future<Job> zero = threads.submit(member(0, 2).ranks(2)::start);

    assertRefused(member(1, 2).secret("another secret, and just as long as it"), "another secret");
    assertRefused(member(1, 3), "the number of JVMs (3 and 2)");
    assertRefused(member(1, 2).set("muster.link", "tcp"), "muster.link (tcp and auto)");
    assertRefused(member(0, 2), "index 0 is taken");

    try (Job one = member(1, 2).start();
        Job unused = zero.get()) {
      assertRefused(member(1, 2), "index 1 is taken");
      assertThat(one.call(Rank::id)).containsExactly(0, 1, 2);
    }
  }

  @Test
  void aTimeoutNamesWhoIsMissing() {
    assertRefused(member(1, 2).set("muster.join-timeout", "300ms"), "JVM 0 did not answer");
    assertRefused(member(0, 3).set("muster.join-timeout", "1s"), "only 1 of 3", "[1, 2]");
  }

  @Test
  void aNetworkThatThisHostIsNotOnIsRefusedAtOnce() {
    assertRefused(member(0, 2).bind("0.0.0.1/32"), "muster.address '0.0.0.1/32'");
  }

  @Test
  void anInterruptEndsTheWaitAndFreesThePort() {
    Thread.currentThread().interrupt();

    assertThatThrownBy(member(0, 2)::start).isInstanceOf(WaitInterruptedException.class);

    assertThat(Thread.interrupted()).isTrue();
    assertRefused(member(0, 2).set("muster.join-timeout", "500ms"), "only 1 of 2");
  }

  @Test
  void oneJobCanFollowAnotherAtTheSamePort() throws Exception {
    List<Future<List<Long>>> members = new ArrayList<>();
    for (int index = 0; index < 2; index++) {
      Muster.Builder builder = member(index, 2);
      members.add(
          threads.submit(
              () -> {
                List<Long> sums = new ArrayList<>();
                builder.run(rank -> sums.add(rank.world().allReduce(1, Op.SUM)));
                builder.run(rank -> sums.add(rank.world().allReduce(2, Op.SUM)));
                return sums;
              }));
    }

    for (Future<List<Long>> member : members) {
      assertThat(member.get()).containsExactly(2L, 4L);
    }
  }

  @Test
  void aRestartedJvmIsTakenBackWithItsRanksEvenIfItIsTheCoordinator() throws Exception {
    try (Launch zero = replica(0, 3);
        Launch one = replica(1, 3);
        Job survivor = member(2, 3).start()) {
      zero.awaitLine("joined");
      one.awaitLine("joined");
      zero.kill(zero.pid());
      one.kill(one.pid());
      zero.await("was never missed", () -> survivor.counters().deaths() == 2);
      assertThat(survivor.call(Rank::id)).containsExactly(2);

      Future<Job> early = threads.submit(member(1, 3)::start);
      try (Job newZero = member(0, 3).start();
          Job newOne = early.get()) {
        assertThat(survivor.call(Rank::id)).containsExactly(0, 1, 2);
        assertThat(newOne.members().get(1).isSelf()).isTrue();
        List<Future<?>> runs = new ArrayList<>();
        for (Job job : List.of(newZero, newOne, survivor)) {
          runs.add(
              threads.submit(
                  () ->
                      job.run(rank -> assertThat(rank.world().allReduce(1, Op.SUM)).isEqualTo(3))));
        }
        for (Future<?> run : runs) {
          run.get();
        }
      }
    }
  }

  @Test
  void aSchedulersVariablesMakeAJob() {
    List<Launch> jvms = new ArrayList<>();
    try {
      for (int index = 0; index < 2; index++) {
        jvms.add(
            Launch.java(Programs.Echo.class)
                .env("JOB_COMPLETION_INDEX", "" + index)
                .env("MUSTER_JVMS", "2")
                .env("MUSTER_COORDINATOR", coordinator)
                .env("MUSTER_SECRET", Replica.SECRET)
                .start());
      }
      for (int index = 0; index < 2; index++) {
        jvms.get(index).assertExit(0);
        assertThat(jvms.get(index).stdout()).isEqualTo(index + " []\n");
      }
    } finally {
      jvms.forEach(Launch::close);
    }
  }
}
