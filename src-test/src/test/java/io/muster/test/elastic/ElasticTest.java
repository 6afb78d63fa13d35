package io.muster.test.elastic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Job;
import io.muster.JobFailedException;
import io.muster.Op;
import io.muster.bootstrap.Muster;
import io.muster.test.launch.Commands;
import io.muster.test.launch.Launch;
import io.muster.test.launch.Sockets;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Scanner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.regex.MatchResult;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Jobs from {@code Builder.cluster}. Where no process has to die, replicas share the test's JVM.
 */
class ElasticTest {
  @AutoClose("shutdownNow")
  private final ExecutorService threads = Executors.newCachedThreadPool();

  private final List<String> addresses =
      Stream.generate(Sockets::freeClusterAddress).distinct().limit(4).toList();
  private final Queue<AutoCloseable> opened = new ConcurrentLinkedQueue<>();

  @AfterEach
  void closeAll() throws Exception {
    for (AutoCloseable each : opened) {
      each.close();
    }
  }

  private Muster.Builder replica(int index) {
    return Muster.builder()
        .cluster(addresses.get(index), addresses.subList(0, 3))
        .secret(SteadyReplica.SECRET)
        .set("muster.join-timeout", "1m");
  }

  private Job start(Muster.Builder builder) {
    Job job = builder.start();
    opened.add(job);
    return job;
  }

  private Launch launch(int index) {
    Launch launch =
        Launch.java(SteadyReplica.class, "-XX:TieredStopAtLevel=1")
            .args(addresses.get(index))
            .args(addresses.subList(0, 3).toArray(String[]::new))
            .start();
    opened.add(launch);
    return launch;
  }

  private <T> List<T> onEach(int count, IntFunction<T> action) throws Exception {
    List<T> results = new ArrayList<>();
    for (Future<T> future :
        IntStream.range(0, count).mapToObj(i -> threads.submit(() -> action.apply(i))).toList()) {
      results.add(future.get());
    }
    return results;
  }

  private void assertRunsTogether(List<Job> jobs) throws Exception {
    Queue<Long> sizes = new ConcurrentLinkedQueue<>();
    onEach(
        jobs.size(),
        i -> {
          jobs.get(i).run(rank -> sizes.add(rank.world().allReduce(1, Op.SUM)));
          return i;
        });
    assertThat(sizes).hasSize(jobs.size()).containsOnly((long) jobs.size());
  }

  private static void assertRefused(Muster.Builder builder, String... reason) {
    assertThatThrownBy(builder::start)
        .isInstanceOf(JobFailedException.class)
        .hasMessageContainingAll(reason);
  }

  @Test
  void replicasThatStartTogetherFormOneJobThatOutlivesThemAllAndRefusesMisfits() throws Exception {
    IntFunction<Muster.Builder> encrypted =
        i -> replica(i).set("muster.encrypt", "on").set("muster.link", "tcp");
    List<Job> jobs = onEach(3, i -> start(encrypted.apply(i).minJvms(3)));
    assertThat(jobs.get(0).members())
        .extracting(Job.Member::address)
        .containsExactlyInAnyOrderElementsOf(addresses.subList(0, 3));
    assertRunsTogether(jobs);
    assertThat(
            jobs.get(1)
                .call(
                    rank ->
                        Arrays.hashCode(
                            rank.world()
                                .broadcastObject(
                                    new Random(rank.id()).longs(1 << 20).toArray(), 0))))
        .containsOnly(Arrays.hashCode(new Random(0).longs(1 << 20).toArray()));

    assertRefused(replica(3), "muster.link (auto and tcp)");
    assertRefused(
        encrypted.apply(3).secret("another secret, and just as long as it"), "another secret");

    for (int i = 0; i < 3; i++) {
      Job caller = jobs.get((i + 1) % 3);
      AtomicBoolean restarted = new AtomicBoolean();
      Future<?> calls =
          threads.submit(
              () -> {
                for (long n = 0; !restarted.get(); n++) {
                  SteadyReplica.checkedCall(caller, n);
                  LockSupport.parkNanos(2_000_000);
                }
              });
      List<Integer> ids = ownRanks(jobs.get(i));
      jobs.get(i).close();
      jobs.set(i, start(encrypted.apply(i)));
      restarted.set(true);
      calls.get();
      assertThat(ownRanks(jobs.get(i))).isEqualTo(ids);
      assertThat(SteadyReplica.checkedCall(caller, 0)).containsExactly(0, 1, 2);
    }
    assertRunsTogether(jobs);
    assertThat(jobs.get(0).status()).doesNotContain("gone");
  }

  @Test
  void aRepairThatComesAfterAReplicaHasReturnedLeavesThatReplicaItsRank() throws Exception {
    IntFunction<Muster.Builder> replica =
        i -> replica(i).cluster(addresses.get(i), addresses.subList(0, 1));
    CompletableFuture<Void> returned = new CompletableFuture<>();
    Job seed = start(replica.apply(0).provide(CompletableFuture.class, returned));
    Job other = start(replica.apply(1).set("muster.stop-timeout", "2s"));
    Future<?> call =
        seed.callAsync(
            rank -> {
              if (!rank.isSpawned()) {
                if (rank.id() == 1) {
                  rank.crash();
                }
                rank.local(CompletableFuture.class).join();
                rank.world().repair();
              }
              return 0;
            });
    assertThat(Commands.eventually(() -> ownRanks(other).isEmpty())).isTrue();
    other.close();
    Job restarted = start(replica.apply(1));
    returned.complete(null);
    call.get();

    assertThat(seed.members())
        .extracting(Job.Member::ranks)
        .containsExactly(List.of(0), List.of(1));
    assertThat(SteadyReplica.checkedCall(restarted, 1)).containsExactly(0, 1);
  }

  private static List<Integer> ownRanks(Job job) {
    return job.members().stream().filter(Job.Member::isSelf).findAny().orElseThrow().ranks();
  }

  @Test
  void theOnlySeedRestartsIntoTheJobThatLivesOnWithoutIt() {
    IntFunction<Muster.Builder> replica =
        i -> replica(i).cluster(addresses.get(i), addresses.subList(0, 1));
    assertRefused(replica.apply(1).set("muster.join-timeout", "300ms"), "only a seed founds");
    Job seed = start(replica.apply(0));
    Job other = start(replica.apply(1).ranks(2));
    seed.close();

    assertThat(start(replica.apply(0).ranks(2)).members())
        .extracting(Job.Member::ranks)
        .containsExactly(List.of(0, 3), List.of(1, 2));
    assertThat(SteadyReplica.checkedCall(other, 1)).containsExactly(0, 1, 2, 3);
  }

  @Test
  @Tag("soak")
  @Timeout(600)
  void rollingRestartsFailNoCallAKillFailsOnlyThoseUnderWayAndAFourthReplicaServes() {
    String all = "served by \\[0, 1, 2]";
    Launch[] jvms = {launch(0), launch(1), launch(2)};
    Stream.of(jvms).forEach(jvm -> jvm.awaitLine(all));
    for (int restart = 0; restart < 9; restart++) {
      finish(jvms[restart % 3], 0);
      jvms[restart % 3] = launch(restart % 3);
      jvms[restart % 3].awaitLine(all);
    }
    Stream.of(jvms).forEach(jvm -> assertThat(jvm.stdout()).doesNotContain("failed", "cut off"));

    jvms[0].kill(jvms[0].pid());
    jvms[0].awaitExit();
    jvms[0] = launch(0);
    jvms[0].awaitLine(all);
    Launch fourth = launch(3);
    fourth.awaitLine("joined as \\[3]");
    Stream.of(jvms).forEach(jvm -> jvm.awaitLine("served by \\[0, 1, 2, 3]"));
    finish(fourth, 0);
    finish(jvms[0], 0);
    // Each has two calls under way at a time.
    finish(jvms[1], 2);
    finish(jvms[2], 2);
  }

  private static void finish(Launch jvm, int mostFailures) {
    jvm.endInput();
    jvm.assertExit(0);
    MatchResult totals = jvm.awaitLine("checked (\\d+), failed (\\d+)");
    System.out.println(totals.group());
    assertThat(Long.parseLong(totals.group(1))).isPositive();
    assertThat(Long.parseLong(totals.group(2))).as("%s", jvm).isLessThanOrEqualTo(mostFailures);
    assertThat(jvm.stdout()).doesNotContain("cut off");
  }

  /**
   * The joiners live in a second process, so that this one holds only what a member keeps of them.
   */
  @Test
  @Tag("soak")
  @Timeout(900)
  void twoHundredJoinsAndLeavesKeepHeapThreadsAndDescriptorsFlat() throws Exception {
    Job job = start(replica(0));
    AtomicBoolean done = new AtomicBoolean();
    Future<?> calls =
        threads.submit(
            () -> {
              for (long n = 0; !done.get(); n++) {
                SteadyReplica.checkedCall(job, n);
                LockSupport.parkNanos(10_000_000);
              }
            });
    Launch joiners =
        Launch.java(Joiners.class, "-XX:TieredStopAtLevel=1")
            .args(addresses.get(1), addresses.get(0))
            .start();
    opened.add(joiners);
    long[] before = footprintAfter(joiners, 20);
    long[] after = footprintAfter(joiners, 200);
    done.set(true);
    calls.get();
    System.out.println(
        "heap, threads and descriptors: "
            + Arrays.toString(before)
            + " then "
            + Arrays.toString(after));
    assertThat(after[0] - before[0]).as("growth of the heap").isLessThan(2 << 20);
    assertThat(after[1] - before[1]).as("more threads").isLessThan(12);
    assertThat(after[2] - before[2]).as("more descriptors").isLessThan(12);
    assertThat(job.counters().failedCalls()).isZero();
  }

  private static long[] footprintAfter(Launch joiners, int joins) {
    for (int i = 0; i < joins; i++) {
      joiners.type("join");
      joiners.awaitLine("left");
    }
    System.gc();
    return new long[] {
      ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed(),
      Thread.getAllStackTraces().size(),
      new File("/proc/self/fd").list().length
    };
  }

  public static final class Joiners {
    private Joiners() {}

    public static void main(String[] args) {
      new Scanner(System.in, StandardCharsets.UTF_8)
          .forEachRemaining(
              word -> {
                try (Job job =
                    Muster.builder()
                        .cluster(args[0], List.of(args[1]))
                        .secret(SteadyReplica.SECRET)
                        .start()) {
                  if (!SteadyReplica.checkedCall(job, 7).equals(List.of(0, 1))) {
                    throw new AssertionError(job.members());
                  }
                }
                System.out.println("left");
              });
    }
  }
}
