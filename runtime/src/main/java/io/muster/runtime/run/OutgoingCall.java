package io.muster.runtime.run;

import io.muster.runtime.group.Member;
import io.muster.runtime.group.RunId;
import io.muster.runtime.run.Run.Conclusion;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A call as its caller sees it. {@link Calls} drives it, under the lock. */
public final class OutgoingCall {
  final RunId id;
  final long beganNanos;

  /** The ranks that the caller named, or none if it wants all. */
  final List<Integer> rankIds;

  /** The other JVMs that were sent the task, and the ranks that each was thought to have. */
  final Map<Integer, List<Integer>> asked;

  /** Those that have neither offered their ranks nor given their answer. */
  final List<Integer> awaited;

  /** The JVMs that take part so far, and the ranks that they have offered. */
  final List<Integer> jvms = new ArrayList<>();

  final List<Member> offered = new ArrayList<>();

  /** This JVM's part, unless the one rank that was called is elsewhere. */
  @Nullable CallRun run;

  private final CompletableFuture<Conclusion> conclusion = new CompletableFuture<>();

  OutgoingCall(
      RunId id, List<Integer> rankIds, Map<Integer, List<Integer>> asked, long beganNanos) {
    this.id = id;
    this.rankIds = rankIds;
    this.asked = asked;
    this.awaited = new ArrayList<>(asked.keySet());
    this.beganNanos = beganNanos;
  }

  /**
   * Returns what the caller is to be told, which comes under the lock. A failure comes as soon as
   * it is certain, and the caller must then {@linkplain Calls#stop stop} the ranks that still run.
   */
  public CompletableFuture<Conclusion> conclusion() {
    return conclusion;
  }

  /** Needs no lock. Returns what completes once this JVM has nothing left of the call. */
  public CompletableFuture<?> end() {
    return run == null ? conclusion : run.conclusion();
  }

  /** Returns the ids of the ranks that the call is waiting for. */
  public List<Integer> unanswered() {
    if (run != null && run.isStarted()) {
      return run.unfinishedRanks();
    }
    List<Integer> ids = new ArrayList<>();
    asked.forEach((jvm, ranks) -> ids.addAll(awaited.contains(jvm) ? ranks : List.of()));
    return ids;
  }
}
