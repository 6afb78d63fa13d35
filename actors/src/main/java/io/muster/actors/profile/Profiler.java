package io.muster.actors.profile;

import io.muster.actors.node.UserFrames;
import io.muster.actors.profile.Timeline.Row;
import io.muster.runtime.run.Whereabouts;
import io.muster.runtime.status.Activities;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The profile of one JVM's ranks.
 *
 * <p>A rank's thread times each of its calls and waits, and adds them to its {@link RankRecord}.
 * Those totals are exact. The thread finds the line of only some calls ({@link CallSampler}).
 *
 * <p>Another thread calls {@link #sample} now and then, to see at which lines the ranks compute. It
 * also takes the {@linkplain #snapshot snapshots}. A wait that has not ended by then is recorded as
 * far as it has come, so that a job that hangs shows where.
 */
public final class Profiler implements Activities {
  /** Each look at another thread's stack stops the JVM for a moment. */
  private static final int STACKS_PER_SAMPLE = 4;

  private static final long LONG_WAIT_NANOS = 50_000_000;

  private final long originNanos = System.nanoTime();
  private final long pausedBeforeMillis = pausedSinceStartMillis();
  private final Map<Integer, RankRecord> ranks = new ConcurrentHashMap<>();

  @SuppressWarnings("ThreadLocalUsage") // A launched JVM has one profiler, for its whole life.
  private final ThreadLocal<@Nullable Caller> ofThread = new ThreadLocal<>();

  /** One for each live thread that has acted for a rank. Guarded by itself. */
  private final ArrayDeque<Caller> callers = new ArrayDeque<>();

  /** A call, or the part of a call that no snapshot has recorded yet. */
  record Piece(boolean isFirst, long nanos, long endNanos, long waitingNanos, long bytes) {}

  /** One thread, while it acts for one rank. Guarded by the monitor of that rank's record. */
  private static final class Caller {
    final Thread thread = Thread.currentThread();
    final CallSampler sampler;
    final RankRecord record;
    long recordedTo;
    long waitingNanos;
    long waitStart;

    /** The time up to which the present wait has been counted. */
    long waitingSince;

    volatile boolean isWaiting;

    /** Whether the thread has ended its program or task. */
    volatile boolean isAway;

    Caller(RankRecord record, CallSampler sampler) {
      this.record = record;
      this.sampler = sampler;
      recordedTo = record.timeline.originNanos();
    }

    void countWait(long now) {
      record.timeline.add(Row.WAITING, waitingSince, now, 1);
      waitingNanos += now - waitingSince;
      waitingSince = now;
    }

    Piece takePiece(long startNanos, long now) {
      boolean isFirst = startNanos - recordedTo >= 0;
      long from = isFirst ? startNanos : recordedTo;
      record.timeline.add(Row.IN_CALLS, from, now, 1);
      Piece piece = new Piece(isFirst, now - from, now, waitingNanos, record.claimBytes());
      recordedTo = now;
      waitingNanos = 0;
      return piece;
    }
  }

  private RankRecord recordOf(int rank) {
    RankRecord known = ranks.get(rank);
    return known != null
        ? known
        : ranks.computeIfAbsent(rank, id -> new RankRecord(id, originNanos));
  }

  private Caller callerFor(int rank) {
    Caller last = ofThread.get();
    if (last != null && last.record.rank == rank) {
      return last;
    }
    Caller next = new Caller(recordOf(rank), last == null ? new CallSampler(rank) : last.sampler);
    ofThread.set(next);
    synchronized (callers) {
      callers.remove(last);
      callers.add(next);
    }
    return next;
  }

  @Override
  public void onUserCode(int rank, boolean begins) {
    Caller caller = callerFor(rank);
    caller.isAway = !begins;
    synchronized (caller.record) {
      caller.record.countRunning(begins ? 1 : -1);
    }
  }

  @Override
  public void onCall(int rank, long startNanos) {
    Caller caller = callerFor(rank);
    Piece piece;
    synchronized (caller.record) {
      piece = caller.takePiece(startNanos, System.nanoTime());
    }
    lookUpIfChosen(caller, piece);
  }

  private static void lookUpIfChosen(Caller caller, Piece piece) {
    double weight = caller.sampler.weigh(piece.nanos(), piece.endNanos());
    if (weight > 0) {
      addCall(caller, UserFrames.callSite(new Throwable().getStackTrace()), piece, weight);
    }
  }

  private static void addCall(Caller caller, Whereabouts site, Piece piece, double weight) {
    synchronized (caller.record) {
      caller.record.addCall(site, piece, weight);
    }
  }

  @Override
  public void onWait(int rank) {
    Caller caller = callerFor(rank);
    synchronized (caller.record) {
      caller.waitStart = System.nanoTime();
      caller.waitingSince = caller.waitStart;
      caller.isWaiting = true;
    }
  }

  @Override
  public void onWaitEnd(int rank, boolean wholeCall) {
    Caller caller = callerFor(rank);
    Piece piece;
    synchronized (caller.record) {
      // A reducer that ran during the wait may have waited too.
      if (!caller.isWaiting) {
        return;
      }
      long now = System.nanoTime();
      caller.countWait(now);
      caller.isWaiting = false;
      piece = wholeCall ? caller.takePiece(caller.waitStart, now) : null;
    }
    if (piece != null) {
      lookUpIfChosen(caller, piece);
    }
  }

  @Override
  public void onStretch(int rank, String name, long startNanos) {
    RankRecord record = recordOf(rank);
    synchronized (record) {
      record.addSpan(name, System.nanoTime() - startNanos);
    }
  }

  @Override
  public void onSent(int rank, int receiver, long bytes) {
    RankRecord record = recordOf(rank);
    synchronized (record) {
      record.addSent(receiver, bytes);
    }
  }

  /** Records the source line of a few threads that are computing. The threads take turns. */
  public void sample() {
    int looks = 0;
    for (Caller caller : liveCallers()) {
      if (!caller.isWaiting && !caller.isAway && looks++ < STACKS_PER_SAMPLE) {
        String line = UserFrames.computingAt(caller.thread.getStackTrace());
        if (!line.isEmpty()) {
          synchronized (caller.record) {
            caller.record.addSample(line);
          }
        }
      }
    }
  }

  private List<Caller> liveCallers() {
    synchronized (callers) {
      callers.removeIf(caller -> !caller.thread.isAlive());
      for (int turn = 0; turn <= STACKS_PER_SAMPLE && callers.size() > STACKS_PER_SAMPLE; turn++) {
        callers.add(callers.remove());
      }
      return List.copyOf(callers);
    }
  }

  public List<RankProfile> snapshot() {
    liveCallers().forEach(Profiler::recordIfLongWaiting);
    return ranks.values().stream()
        .map(
            record -> {
              synchronized (record) {
                return record.snapshot();
              }
            })
        .toList();
  }

  /**
   * Records a long wait that is still going on. The waiting thread cannot leave its wait while this
   * method holds the monitor, so its stack shows the call that waits.
   */
  private static void recordIfLongWaiting(Caller caller) {
    synchronized (caller.record) {
      long now = System.nanoTime();
      if (caller.isWaiting && now - caller.waitStart > LONG_WAIT_NANOS) {
        caller.countWait(now);
        Whereabouts site = UserFrames.callSite(caller.thread.getStackTrace());
        addCall(caller, site, caller.takePiece(caller.waitStart, now), 1);
      }
    }
  }

  /** Returns how long the garbage collector has paused the JVM since the profile began. */
  public long pausedMillis() {
    return pausedSinceStartMillis() - pausedBeforeMillis;
  }

  /**
   * Sums the collectors' pauses. A concurrent collector reports its background work in a bean whose
   * name ends in "Cycles", which is left out.
   */
  private static long pausedSinceStartMillis() {
    return ManagementFactory.getGarbageCollectorMXBeans().stream()
        .filter(collector -> !collector.getName().endsWith("Cycles"))
        .mapToLong(GarbageCollectorMXBean::getCollectionTime)
        .sum();
  }
}
