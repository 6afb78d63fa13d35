package io.muster.runtime.run;

import io.muster.runtime.termination.OtherThreads;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Looks at this JVM's threads for the runs that stand still, away from the lock. One look is under
 * way at a time, and it serves every run that asked before it began. Guarded by the lock.
 */
final class ThreadInspections {
  private final EngineHost host;
  private final OffLock offLock;
  private final Calls calls;
  private List<Inspection> requested = new ArrayList<>();
  private boolean looking;

  /** One run's question, and then its answer. */
  static final class Inspection {
    private final long threadMark;
    private final Map<Long, Thread> waiters = new HashMap<>();
    private final Map<Long, Whereabouts> places = new HashMap<>();
    private final Consumer<Inspection> onDone;

    /** Should the look fail, no deadlock is certain. */
    private OtherThreads otherThreads = OtherThreads.PROGRAM_THREAD;

    private Inspection(long threadMark, List<Wait> waits, Consumer<Inspection> onDone) {
      this.threadMark = threadMark;
      this.onDone = onDone;
      waits.forEach(wait -> waiters.put(wait.id, Objects.requireNonNull(wait.thread)));
    }

    OtherThreads otherThreads() {
      return otherThreads;
    }

    /** Returns null for a wait that began after the question. */
    @Nullable Whereabouts placeOf(Wait wait) {
      return waiters.containsKey(wait.id)
          ? places.getOrDefault(wait.id, Whereabouts.UNKNOWN)
          : null;
    }
  }

  ThreadInspections(EngineHost host, OffLock offLock, Calls calls) {
    this.calls = calls;
    this.host = host;
    this.offLock = offLock;
  }

  /** {@code onDone} runs under the lock, never within this call. */
  void request(long threadMark, List<Wait> waits, Consumer<Inspection> onDone) {
    requested.add(new Inspection(threadMark, waits, onDone));
    lookIfAsked();
  }

  private void lookIfAsked() {
    if (!looking && !requested.isEmpty()) {
      List<Inspection> batch = requested;
      requested = new ArrayList<>();
      looking = true;
      // The answer to a call may wake a thread that has a part in one of these runs.
      boolean answerDue = calls.awaitsOthers();
      offLock.run(() -> look(batch, answerDue), () -> onLooked(batch));
    }
  }

  private void look(List<Inspection> batch, boolean answerDue) {
    for (Inspection each : batch) {
      each.waiters.forEach((wait, thread) -> each.places.put(wait, host.whereIs(thread)));
    }
    batch.sort(Comparator.comparingLong(each -> each.threadMark));
    judge(batch);
    for (Inspection each : batch) {
      if (answerDue && each.otherThreads == OtherThreads.NONE) {
        each.otherThreads = OtherThreads.OLDER_THREAD;
      }
    }
  }

  /**
   * Finds out, for each run, whether another thread might still make a call. This is a binary
   * search. A thread that started during one run also started during every older run. If no active
   * thread did, none started during a younger run either.
   */
  private void judge(List<Inspection> oldestFirst) {
    while (!oldestFirst.isEmpty()) {
      int size = oldestFirst.size();
      int middle = (size - 1) / 2;
      OtherThreads found = host.otherThreads(oldestFirst.get(middle).threadMark);
      if (found == OtherThreads.PROGRAM_THREAD) {
        oldestFirst = oldestFirst.subList(middle + 1, size);
      } else {
        oldestFirst.subList(middle, size).forEach(each -> each.otherThreads = found);
        oldestFirst = oldestFirst.subList(0, middle);
      }
    }
  }

  private void onLooked(List<Inspection> batch) {
    offLock.visit(
        batch,
        each -> each.onDone.accept(each),
        () -> {
          looking = false;
          lookIfAsked();
        });
  }
}
