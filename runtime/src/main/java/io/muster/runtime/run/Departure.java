package io.muster.runtime.run;

import io.muster.runtime.group.Incarnation;
import io.muster.runtime.recovery.Spawner;
import io.muster.runtime.termination.RunVerdict;

/**
 * Lets a JVM that was started for a newcomer leave before the run ends, so that repeated spawns do
 * not pile up. A communicator is freed only once every member has closed it with nothing under way,
 * so nobody can address a rank that has none left.
 */
final class Departure {
  private Departure() {}

  static void leaveIfDone(Run run) {
    Engine engine = run.engine();
    Spawner spawner = engine.spawner();
    if (spawner != null
        && run.isNewcomer(engine.jvm())
        && run.isStarted()
        && run.heldEnd() == null
        && !run.isLaunching()
        // The coordinator may be the only one to know how other ranks have fared.
        && run.liveJvms().get(0) != engine.jvm()
        && run.rankRuns().stream().allMatch(Departure::isDone)
        && spawner.release()) {
      run.end(RunVerdict.End.SUCCESS, "this JVM has left the run");
    }
  }

  private static boolean isDone(RankRun rank) {
    return rank.hasReturned()
        && rank.busy() == 0
        && rank.read(own -> own.all().isEmpty() && own.looseFailure() == null);
  }

  /**
   * Counts the rank of a newcomer's JVM that has said goodbye as having returned. Its own {@code
   * Returned} goes to only two JVMs, and the goodbye may overtake it.
   */
  static void onLeft(Run run, int jvm) {
    if (run.isNewcomer(jvm)) {
      run.outcomes().addReturned(new Incarnation(jvm, 0));
    }
  }
}
