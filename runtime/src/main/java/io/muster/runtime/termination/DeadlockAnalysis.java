package io.muster.runtime.termination;

import io.muster.runtime.event.WaitReason;
import io.muster.runtime.status.RankReport;
import io.muster.runtime.status.StatusTable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** A run in which every thread waits and nothing is in flight: which waits must throw, and why. */
final class DeadlockAnalysis {
  private static final int MAX_CYCLE_SHOWN = 12;

  private final List<JvmState.Blocked> blocked = new ArrayList<>();
  private final Set<Integer> active = new HashSet<>();
  private final Map<Integer, List<Integer>> lockHolders = new HashMap<>();
  private final OtherThreads otherThreads;

  /** The active ranks, and those that have returned but have a task that waits. */
  private final Set<Integer> able = new HashSet<>();

  DeadlockAnalysis(List<JvmState> states, OtherThreads otherThreads) {
    this.otherThreads = otherThreads;
    for (JvmState state : states) {
      blocked.addAll(state.blocked());
      active.addAll(state.active());
      state.lockWaits().forEach(wait -> lockHolders.put(wait.id(), wait.holders()));
    }
    able.addAll(active);
    blocked.forEach(wait -> able.add(wait.report().id()));
  }

  /**
   * Returns the waits that must throw. An <em>orphan</em> is a wait for a rank whose program has
   * ended. If there are orphans, only they throw, since their ranks may then free the others. A
   * thread from before the run cannot save an orphan, because an ended program makes no calls.
   */
  List<JvmState.WaitId> deadlocked(boolean failCycles) {
    if (otherThreads == OtherThreads.PROGRAM_THREAD && !active.isEmpty()) {
      return List.of();
    }
    List<JvmState.Blocked> orphans =
        blocked.stream().filter(wait -> isOrphan(wait.waitReason())).toList();
    boolean all = active.isEmpty() || (failCycles && otherThreads == OtherThreads.NONE);
    return (orphans.isEmpty() && all ? blocked : orphans)
        .stream().map(JvmState.Blocked::id).toList();
  }

  private boolean isOrphan(WaitReason waitReason) {
    return waitReason.anyOf()
        ? !waitReason.involves().isEmpty()
            && waitReason.involves().stream().noneMatch(able::contains)
        : !able.containsAll(waitReason.involves());
  }

  String report() {
    List<RankReport> reports = blocked.stream().map(wait -> withHolders(wait.report())).toList();
    Map<Integer, Set<Integer>> edges = new TreeMap<>();
    reports.forEach(r -> edges.computeIfAbsent(r.id(), id -> new TreeSet<>()).addAll(r.waitsFor()));
    StringBuilder text =
        new StringBuilder("every rank waits, and nothing is running or in flight\n");
    List<Integer> cycle = cycle(edges);
    if (!cycle.isEmpty()) {
      text.append("cycle: rank ").append(describe(cycle)).append('\n');
    }
    Set<Integer> ended = new TreeSet<>();
    blocked.forEach(wait -> ended.addAll(wait.waitReason().involves()));
    edges.values().forEach(ended::addAll);
    ended.removeAll(active);
    if (!ended.isEmpty()) {
      text.append("needed, but returned: ").append(StatusTable.ranks(ended)).append('\n');
    }
    return text.append(StatusTable.render(reports, List.of())).toString().stripTrailing();
  }

  private static String describe(List<Integer> cycle) {
    List<String> steps = new ArrayList<>(cycle.stream().map(String::valueOf).toList());
    if (steps.size() > MAX_CYCLE_SHOWN) {
      List<String> middle = steps.subList(MAX_CYCLE_SHOWN - 4, steps.size() - 2);
      String gap = "(" + middle.size() + " more)";
      middle.clear();
      middle.add(gap);
    }
    return String.join(" -> ", steps);
  }

  private RankReport withHolders(RankReport r) {
    List<Integer> holders = r.call().startsWith("lock") ? lockHolders.get(r.id()) : null;
    return holders == null
        ? r
        : new RankReport(
            r.id(),
            r.host(),
            r.state(),
            r.call(),
            r.waitedMillis(),
            holders,
            r.line(),
            r.nearMiss(),
            r.pendingReceives(),
            r.unreceivedMessages(),
            r.pendingTasks());
  }

  /** Returns one cycle with its first rank repeated at the end, or nothing. */
  private static List<Integer> cycle(Map<Integer, Set<Integer>> edges) {
    Set<Integer> seen = new HashSet<>();
    List<Integer> path = new ArrayList<>();
    Deque<Iterator<Integer>> untried = new ArrayDeque<>(List.of(edges.keySet().iterator()));
    while (!untried.isEmpty()) {
      if (!untried.element().hasNext()) {
        untried.pop();
        if (!path.isEmpty()) {
          path.remove(path.size() - 1);
        }
        continue;
      }
      int next = untried.element().next();
      int start = path.indexOf(next);
      if (start >= 0) {
        path.add(next);
        return path.subList(start, path.size());
      }
      if (seen.add(next)) {
        path.add(next);
        untried.push(edges.getOrDefault(next, Set.of()).iterator());
      }
    }
    return List.of();
  }
}
