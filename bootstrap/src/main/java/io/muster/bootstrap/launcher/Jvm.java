package io.muster.bootstrap.launcher;

import io.muster.actors.membership.Contact;
import io.muster.bootstrap.control.Line;
import io.muster.bootstrap.control.RankNames;
import io.muster.bootstrap.process.ExitStatus;
import io.muster.bootstrap.process.JvmProcess;
import io.muster.runtime.recovery.Spawner;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the launcher knows of one JVM. Guarded by the {@link Supervisor}'s lock. */
final class Jvm {
  final int index;
  final Site site;
  final boolean founder;
  final Pulse pulse = new Pulse();

  /** None while it is a spare. */
  List<Integer> rankIds;

  Spawner.@Nullable Assignment assignment;
  @Nullable JvmProcess process;
  @Nullable Line line;

  /** Set once its program has called Muster. */
  @Nullable Contact contact;

  /** How long it has taken so far to call Muster. */
  long startingMillis;

  /** Whether its program called {@code start} rather than {@code run}. */
  boolean service;

  // What it has said, or done. None is ever taken back.
  boolean threwInMain;
  boolean concluded;
  boolean left;
  boolean exiting;
  boolean hungUp;
  boolean leaseExpired;
  boolean seenDeadByPeer;
  @Nullable Integer status;

  /** Why it ends, where the launcher knows better than its status says. */
  @Nullable String cause;

  /** It can no longer act, and the others have been told. */
  boolean gone;

  /** Its process has been reaped, and its end judged. */
  boolean ended;

  Jvm(int index, Site site, List<Integer> rankIds) {
    this.index = index;
    this.site = site;
    this.rankIds = rankIds;
    founder = !rankIds.isEmpty();
  }

  boolean isSpare() {
    return rankIds.isEmpty();
  }

  /**
   * Tells whether it certainly runs no more of the job, and all it said has been read. On this host
   * a closed line is enough, since the launcher then kills it. From another host a closed line or a
   * failed ssh may be the network's doing, so it takes the exit status or the end of the lease.
   */
  boolean isProvenOver() {
    if (leaseExpired) {
      return true;
    } else if (line == null) {
      return status != null;
    } else if (!site.isRemote()) {
      return hungUp && (status != null || !exiting);
    }
    return hungUp && status != null && (exiting || status != ExitStatus.SSH_FAILED);
  }

  void send(Record message) {
    if (line != null) {
      line.send(message);
    }
  }

  void blame(String why) {
    if (cause == null) {
      cause = why;
    }
  }

  /** Returns words that follow its name. */
  String cause() {
    if (cause != null) {
      return cause;
    }
    return status == null ? "died" : ExitStatus.describe(status);
  }

  String name() {
    return (isSpare() ? "a spare JVM" : RankNames.of(rankIds)) + " on " + site.name();
  }

  /** Returns its name as the subject of a verb in the singular. */
  String subject() {
    return rankIds.size() > 1 ? "the JVM of " + name() : name();
  }
}
