package io.muster.test.simulation;

import io.muster.runtime.run.LocalRank;
import java.util.List;
import java.util.function.Consumer;

/**
 * Deals the faults. Each follows some step of a program by a random delay, so it can fall between
 * any two messages. There are only so many, and the job must then finish.
 */
final class FaultInjector {
  private final SimulatedJob job;
  private final Consumer<SimulatedJvm> close;
  private final int odds;
  private int deaths;
  private int resets;
  private int leavers;
  private long lastFaultNanos;

  /** {@code close} has a JVM leave the job in order. */
  FaultInjector(SimulatedJob job, Consumer<SimulatedJvm> close) {
    this.job = job;
    this.close = close;
    odds = job.foundingRanks() * job.pick(List.of(1, 4, 12));
    deaths = job.random.nextInt(6);
    resets = job.random.nextInt(6);
    leavers = job.pick(List.of(0, 0, 1, 3));
  }

  void onStep() {
    markFailed(odds);
  }

  /** A run opens or nears its end. Those moments are few, so they get better odds. */
  void onEdge() {
    markFailed(job.foundingRanks());
  }

  /** A JVM has ended a run, and its last words to the others are still on their way. */
  void onEnd(SimulatedJvm jvm) {
    if (deaths > 0 && job.random.nextInt(4) == 0) {
      deaths--;
      job.checker.onDisturbance();
      lastFaultNanos = job.eventQueue.now();
      job.eventQueue.after(0, () -> job.kill(jvm));
    }
  }

  private void markFailed(int oneIn) {
    if (resets > 0 && job.random.nextInt(oneIn) == 0) {
      resets--;
      soon(job::resetSomeLink);
    }
    if (job.random.nextInt(oneIn) == 0) {
      planDeath();
    }
  }

  private void planDeath() {
    if (deaths > 0) {
      deaths--;
      soon(this::kill);
    }
  }

  private void soon(Runnable fault) {
    long delay = 0;
    for (int hops = job.random.nextInt(12); hops > 0; hops--) {
      delay += job.timing.flight(0, 1);
    }
    job.eventQueue.after(
        delay,
        () -> {
          lastFaultNanos = job.eventQueue.now();
          fault.run();
        });
  }

  private void kill() {
    List<SimulatedJvm> alive = job.alive();
    if (alive.isEmpty()) {
      return;
    }
    job.checker.onDisturbance();
    // The lowest coordinates everything, so its death is the hard case.
    SimulatedJvm victim = job.random.nextInt(3) == 0 ? alive.get(0) : job.pick(alive);
    List<LocalRank> localRanks = victim.engine.localRanks().live();
    int way = job.random.nextInt(10);
    if (way < 3 && !localRanks.isEmpty()) {
      LocalRank localRank = job.pick(localRanks);
      job.journal.note("rank crashed", localRank.incarnation());
      victim.act(() -> victim.engine.crash(localRank));
    } else if (way == 3) {
      close.accept(victim);
    } else if (alive.size() > 1) {
      job.kill(victim);
    }
    if (job.random.nextInt(3) == 0) {
      planDeath();
    }
  }

  /** Tells whether a rank is to leave its communicator now. */
  boolean tempts() {
    if (leavers == 0 || job.random.nextInt(odds) > 0) {
      return false;
    }
    leavers--;
    lastFaultNanos = job.eventQueue.now();
    return true;
  }

  long healedForNanos() {
    return job.eventQueue.now() - lastFaultNanos;
  }
}
