package io.muster.examples.bench;

import io.muster.Communicator;
import io.muster.Op;
import io.muster.Rank;
import io.muster.RankFailedException;
import io.muster.RevokedException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Times recovery: from the moment rank 0 kills the last rank until it leaves the first barrier on
 * the new communicator. Both ends are read from rank 0's clock, so hosts need not share one.
 *
 * <p>A victim with a process of its own on rank 0's host gets SIGKILL. Any other is told to {@link
 * Rank#crash}, which adds one message to the time.
 */
final class RecoveryBench {
  enum Way {
    REPAIR,
    SHRINK,
    /** A shrink in which rank 0 is asleep in its wait too, and another thread kills the victim. */
    SHRINK_ASLEEP;

    String label() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /** Names a process beyond doubt: a pid alone may be another's on another host. */
  private record Identity(long pid, long parentPid, long startMillis) {
    static Identity of(ProcessHandle process) {
      return new Identity(
          process.pid(),
          process.parent().map(ProcessHandle::pid).orElse(-1L),
          process.info().startInstant().map(Instant::toEpochMilli).orElse(-1L));
    }
  }

  private static final int TAG = 0;
  private static final int SETTLING_MILLIS = 50;

  private final Rank rank;
  private final long warmUpNanos;
  private Communicator group;

  RecoveryBench(Rank rank, long warmUpNanos) {
    this.rank = rank;
    this.warmUpNanos = warmUpNanos;
    this.group = rank.world();
  }

  /**
   * Collective: recovers from so many kills in each way. A newcomer calls it too, and joins in.
   *
   * @return the results on rank 0, and nothing elsewhere
   */
  List<Measurement> measure(List<Way> ways, int kills, Consumer<String> progress)
      throws InterruptedException {
    if (rank.isSpawned()) {
      group.barrier();
    }
    List<Measurement> results = new ArrayList<>();
    long[] nanos = new long[kills];
    int total = ways.size() * kills;
    // Only rank 0 is certain to live through all rounds, so it counts them for everyone.
    for (int round = agreeOn(0); round < total; round = agreeOn(round + 1)) {
      Way way = ways.get(round / kills);
      if (round % kills == 0) {
        progress.accept(way.label());
      }
      if (round == 0 && warmUpNanos > 0) {
        warmUp();
      }
      nanos[round % kills] = survive(way, round == total - 1);
      if (group.rank() == 0 && round % kills == kills - 1) {
        results.add(Measurement.of(way.label(), 0, nanos, kills, 1, Double.NaN));
      }
    }
    return results;
  }

  private int agreeOn(int round) {
    return group.broadcastObject(round, 0);
  }

  private long survive(Way way, boolean last) throws InterruptedException {
    int victim = group.size() - 1;
    List<Identity> processes = group.allGatherObject(Identity.of(ProcessHandle.current()));
    CompletableFuture<Long> start = CompletableFuture.completedFuture(0L);
    try {
      if (group.rank() == 0) {
        Optional<ProcessHandle> process = sibling(processes, victim);
        start = killSoon(process, victim, way == Way.SHRINK_ASLEEP);
      } else if (group.rank() == victim) {
        group.receiveObject(Boolean.class, 0, TAG);
        rank.crash();
      }
      group.barrier();
      throw new IllegalStateException("a barrier completed without rank " + victim);
    } catch (RankFailedException | RevokedException expected) {
      group.revoke();
    }
    group = way == Way.REPAIR ? group.repair() : group.shrink();
    group.barrier();
    long nanos = System.nanoTime() - start.join();

    Buffer.expect(group.size(), way == Way.REPAIR ? victim + 1 : victim);
    if (way != Way.REPAIR && !last) {
      group = group.spawn(1);
      group.barrier();
    }
    return nanos;
  }

  /**
   * Kills the victim once the others have had time to reach their waits. The future gives the time
   * of the kill.
   */
  private CompletableFuture<Long> killSoon(
      Optional<ProcessHandle> process, int victim, boolean inBackground)
      throws InterruptedException {
    Communicator doomed = group;
    Supplier<Long> kill =
        () -> {
          long now = System.nanoTime();
          if (process.isEmpty() || !process.get().destroyForcibly()) {
            doomed.sendObject(true, victim, TAG);
          }
          return now;
        };
    if (inBackground) {
      return CompletableFuture.supplyAsync(
          kill, CompletableFuture.delayedExecutor(SETTLING_MILLIS, TimeUnit.MILLISECONDS));
    }
    Thread.sleep(SETTLING_MILLIS);
    return CompletableFuture.completedFuture(kill.get());
  }

  /** Takes the steps of a recovery that need no death, for the JIT compiler. */
  private void warmUp() {
    long start = System.nanoTime();
    while (group.allReduce(System.nanoTime() - start, Op.MAX) < warmUpNanos) {
      try (Communicator doomed = group.duplicate()) {
        doomed.revoke();
        try (Communicator next = doomed.shrink()) {
          next.barrier();
        }
      }
    }
  }

  /** Returns the victim's process if it holds no other rank and was started beside this one. */
  private static Optional<ProcessHandle> sibling(List<Identity> processes, int victim) {
    Identity wanted = processes.get(victim);
    boolean eligible =
        wanted.startMillis() > 0
            && wanted.parentPid() == processes.get(0).parentPid()
            && Collections.frequency(processes, wanted) == 1;
    return eligible
        ? ProcessHandle.of(wanted.pid()).filter(process -> Identity.of(process).equals(wanted))
        : Optional.empty();
  }
}
