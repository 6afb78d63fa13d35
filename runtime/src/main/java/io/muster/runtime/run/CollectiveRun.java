package io.muster.runtime.run;

import io.muster.Program;
import io.muster.runtime.group.Death;
import io.muster.runtime.group.RunId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** This JVM's part in a {@code run}, which every JVM opens and whose end all must see alike. */
final class CollectiveRun extends Run {
  /** Whether the run is the whole life of the job, as under {@code Muster.run}. */
  private final boolean once;

  private final NewcomerCheck newcomers;

  /** Null in a JVM that was started for a spawned rank, until that JVM is given its program. */
  @Nullable Program program;

  @SuppressWarnings("NullAway") // The check only stores this run, and uses it later.
  CollectiveRun(Engine engine, long serial, boolean once) {
    super(engine, new RunId(RunId.COLLECTIVE, serial));
    this.once = once;
    this.newcomers = new NewcomerCheck(this);
    engine.roster().deaths().forEach(outcomes()::add);
  }

  @Override
  void onStart() {
    detector.onChange();
  }

  @Override
  void send(int jvm, RunMessage.OfRun message) {
    engine().sendControl(jvm, message);
  }

  /**
   * Tells every JVM of the job, since the dead rank may be in the group of a newcomer that this JVM
   * has not heard of.
   */
  @Override
  void spread(Death death) {
    if (once) {
      engine().roster().live().forEach(jvm -> send(jvm, new RunMessage.Died(id(), death)));
    } else {
      super.spread(death);
    }
  }

  @Override
  void onJoiner(int jvm) {
    if (once && isStarted()) {
      ownDeaths.forEach(death -> send(jvm, new RunMessage.Died(id(), death)));
    }
  }

  /** Returns the coordinator and its successor. */
  @Override
  List<Integer> recordKeepers() {
    List<Integer> live = liveJvms();
    return live.subList(0, Math.min(2, live.size()));
  }

  @Override
  public boolean knowsEveryJvm() {
    return newcomers.knowsEveryJvm();
  }

  @Override
  void tick() {
    super.tick();
    Departure.leaveIfDone(this);
  }

  @Override
  public @Nullable Program program() {
    return program;
  }

  @Override
  public boolean isOnce() {
    return once;
  }
}
