package io.muster.testkit;

import io.muster.actors.node.UserFrames;
import io.muster.runtime.run.Whereabouts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Counts each rank's calls, and holds the faults that wait for one of them. Thread-safe. */
final class FaultSchedule {
  private final Map<Integer, Map<String, Long>> counts = new HashMap<>();
  private final List<Trigger> triggers = new ArrayList<>();
  final Observer observer;

  /** The name under which a call's whole task is counted. */
  static final String TASK = "task";

  /** Hears what the ranks do. */
  interface Observer {
    /** A rank makes a call that may communicate, or begins its task. These come one at a time. */
    default void onCall(int rank, String call) {}

    /** A rank has lived to the end of its task. Any thread may say so. */
    default void onResult(Supplier<@Nullable Object> result) {}

    default void onThrow() {}
  }

  /** A fault that is set for a call. */
  static final class Trigger {
    final boolean afterCall;
    private final KitFault fault;
    private final int rank;
    private final String call;
    private final int nth;
    private long seen;
    private volatile @Nullable Whereabouts where;
    private volatile @Nullable RuntimeException refusal;

    Trigger(KitFault fault, boolean afterCall, int rank, String call, int nth) {
      this.fault = fault;
      this.afterCall = afterCall;
      this.rank = rank;
      this.call = call;
      this.nth = nth;
    }

    /** A fault that cannot happen is the test's mistake, so the program is not told of it. */
    void fire() {
      where = UserFrames.whereIs(Thread.currentThread());
      try {
        fault.now();
      } catch (IllegalStateException e) {
        refusal = e;
      }
    }

    /** Returns where in the user's code it fired, or null if it has not. */
    @Nullable Whereabouts where() {
      return where;
    }

    /** Returns the statement that sets it. */
    @Override
    public String toString() {
      return "kit.%s.%s(%s, \"%s\", %s);"
          .formatted(fault, afterCall ? "after" : "before", rank, call, nth);
    }
  }

  FaultSchedule(Observer observer) {
    this.observer = observer;
  }

  synchronized void add(Trigger trigger) {
    triggers.add(trigger);
  }

  /** Returns the triggers whose call this is. */
  synchronized List<Trigger> onCall(int rank, String call, boolean communicates) {
    counts.computeIfAbsent(rank, first -> new TreeMap<>()).merge(call, 1L, Long::sum);
    if (communicates) {
      observer.onCall(rank, call);
    }
    List<Trigger> due = new ArrayList<>(0);
    for (Trigger trigger : triggers) {
      if (trigger.rank == rank && trigger.call.equals(call) && ++trigger.seen == trigger.nth) {
        due.add(trigger);
      }
    }
    return due;
  }

  /** Tells whether a fault that has yet to fire could put that JVM out of the job. */
  synchronized boolean threatens(int jvm) {
    return triggers.stream().anyMatch(t -> t.where == null && t.fault.victims().contains(jvm));
  }

  /** Describes each fault that was set and has not happened. */
  synchronized List<String> missed() {
    List<String> missed = new ArrayList<>();
    for (Trigger trigger : triggers) {
      RuntimeException refusal = trigger.refusal;
      if (refusal != null) {
        missed.add("%s could not happen: %s".formatted(trigger, refusal.getMessage()));
      } else if (trigger.where == null) {
        missed.add(
            "%s never fired: rank %s made %s such calls after it was set. In all it made %s"
                .formatted(
                    trigger,
                    trigger.rank,
                    trigger.seen,
                    counts.getOrDefault(trigger.rank, Map.of())));
      }
    }
    return missed;
  }
}
