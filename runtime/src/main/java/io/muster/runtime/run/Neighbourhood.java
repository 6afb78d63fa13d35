package io.muster.runtime.run;

import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.file.UnnamedFiles;
import io.muster.runtime.group.Incarnation;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.window.MemoryFiles;
import io.muster.runtime.window.Vicinity;
import io.muster.runtime.window.Windows;
import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Tells one member's windows where the other members of its communicator are. */
public final class Neighbourhood implements Vicinity {
  private final Endpoint endpoint;
  private final RankRun rankRun;
  private final Engine engine;

  public Neighbourhood(Endpoint endpoint) {
    this.endpoint = endpoint;
    this.rankRun = RankRun.of(endpoint);
    this.engine = rankRun.engine();
  }

  /** JVMs that are told to use a network link share no memory. */
  @Override
  public Distance distanceTo(int rank) {
    int jvm = endpoint.group().get(rank).jvm();
    if (jvm == engine.jvm()) {
      return Distance.SAME_JVM;
    }
    return engine.settings().text(Setting.LINK).equals("auto")
            && rankRun.hostOf(jvm).equals(rankRun.hostOf(engine.jvm()))
        ? Distance.SAME_HOST
        : Distance.FAR;
  }

  @Override
  public <T> @Nullable T ask(int rank, Function<Windows, @Nullable T> question) {
    Incarnation wanted = endpoint.group().get(rank).incarnation();
    for (RankRun other : rankRun.run().rankRuns()) {
      if (other.incarnation().equals(wanted)) {
        other.driver().lock();
        try {
          Endpoint theirs = other.communicators().named(endpoint.name());
          return theirs == null ? null : question.apply(theirs.protocols.serving().windows);
        } finally {
          other.driver().unlock();
        }
      }
    }
    return null;
  }

  @Override
  public MemoryFiles files() {
    return new UnnamedFiles(engine.settings().text(Setting.SHARED_MEMORY_DIR));
  }

  @Override
  public long signature() {
    return signatureOf(UnnamedFiles.OWN_PID, engine.jvm());
  }

  private static long signatureOf(int pid, int jvm) {
    return (long) pid << Integer.SIZE | (jvm + 1);
  }

  @Override
  public OptionalLong signatureIfGone(int rank) {
    int jvm = endpoint.group().get(rank).jvm();
    return engine.roster().isGone(jvm)
        ? OptionalLong.of(signatureOf(0, jvm))
        : OptionalLong.empty();
  }

  /**
   * Also checks whether the process has ended, since a JVM that has left its job hears of no more
   * deaths.
   */
  @Override
  public boolean isGone(long signature) {
    int pid = (int) (signature >> Integer.SIZE);
    return pid != UnnamedFiles.OWN_PID
        && (engine.roster().isGone((int) signature - 1) || UnnamedFiles.hasEnded(pid));
  }
}
