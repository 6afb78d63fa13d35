package io.muster.runtime.run;

import io.muster.runtime.group.Death;
import io.muster.runtime.recovery.Spawner;
import io.muster.runtime.termination.TerminationMessage;
import java.util.List;

/**
 * If every JVM that asked for a newcomer has died, only the launcher knows of it. So after a death,
 * a run's coordinator asks the launcher before it ends the run.
 */
final class NewcomerCheck {
  private final Run run;
  private int deathsCovered;
  private boolean asking;

  NewcomerCheck(Run run) {
    this.run = run;
  }

  /** Tells whether the run knows all its JVMs. If not, a recount follows once it does. */
  @SuppressWarnings("FutureReturnValueIgnored") // The answer never fails.
  boolean knowsEveryJvm() {
    Engine engine = run.engine();
    Spawner spawner = engine.spawner();
    if (spawner == null || !run.isOnce() || engine.roster().deaths().size() == deathsCovered) {
      return true;
    } else if (!asking) {
      asking = true;
      List<Integer> dead = engine.roster().deaths().stream().map(Death::jvm).toList();
      spawner
          .listNewcomers(dead)
          .thenAccept(jvms -> engine.driver().post(() -> onAnswer(jvms, dead.size())));
    }
    return false;
  }

  private void onAnswer(List<Integer> jvms, int deaths) {
    asking = false;
    deathsCovered = deaths;
    run.addJvms(jvms);
    run.send(run.self(), new TerminationMessage.Recount());
  }
}
