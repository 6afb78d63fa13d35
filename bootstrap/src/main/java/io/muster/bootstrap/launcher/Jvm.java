package io.muster.bootstrap.launcher;

import io.muster.actors.spec.Contact;
import io.muster.bootstrap.control.RankNames;
import io.muster.bootstrap.control.ToAgent;
import io.muster.bootstrap.control.ToJvm;
import io.muster.bootstrap.process.ExitStatus;
import io.muster.runtime.recovery.Spawner;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the launcher knows of one JVM. Guarded by the {@link Supervisor}'s lock. */
final class Jvm {
  final int index;
  final AgentProxy agent;
  final boolean founder;

  /** None while it is a spare. */
  List<Integer> rankIds;

  Spawner.@Nullable Assignment assignment;

  /** Its process id on its host, or 0 until it has started. */
  long pid;

  /** Set when it is started. */
  RankFlags flags = new RankFlags(List.of(), null);

  /** Whether it is missing heartbeats just now. */
  boolean late;

  /** Why its agent bears with that, in words that read on from its name; or empty. */
  String excuse = "";

  /** Set once its program has called Muster. */
  @Nullable Contact contact;

  /** How long it has taken so far to call Muster. */
  long startingMillis;

  /** Whether its program called {@code start} rather than {@code run}. */
  boolean service;

  // What it has said, or done. None is ever taken back.
  boolean connected;
  boolean threwInMain;
  boolean skippedJob;
  boolean released;
  boolean threwOutOfHeap;
  boolean concluded;
  boolean left;
  boolean exiting;
  boolean hungUp;
  boolean markedForKill;
  boolean seenDeadByPeer;
  @Nullable Integer status;

  /** Why it ends, where the launcher knows better than its status says. */
  @Nullable String cause;

  /** It can no longer act, and the others have been told. */
  boolean gone;

  /** Its process has been reaped, and its end judged. */
  boolean ended;

  Jvm(int index, AgentProxy agent, List<Integer> rankIds) {
    this.index = index;
    this.agent = agent;
    this.rankIds = rankIds;
    founder = !rankIds.isEmpty();
  }

  boolean isSpare() {
    return rankIds.isEmpty();
  }

  /**
   * Tells whether it certainly runs no more of the job, and all it said has been read. A closed
   * line is enough, since its agent then kills it.
   */
  boolean isProvenOver() {
    return agent.lost || (connected ? hungUp && (status != null || !exiting) : status != null);
  }

  /** Returns what {@code --debug} has it do before it calls its agent, or else null. */
  @Nullable String debuggerWait() {
    return flags.debugAddress() == null ? null : "waits for a debugger at " + flags.debugAddress();
  }

  /** Tells whether neither its agent's heartbeat nor its host's lease is about to end it. */
  boolean isResponsive() {
    return !late && !markedForKill && !hungUp && !agent.lease.isLate();
  }

  void send(ToJvm message) {
    agent.send(new ToAgent.Forward(index, message));
  }

  /** Ends it. The others hear of that only once it is proven. */
  void markForKill(String why) {
    blame(why);
    markedForKill = true;
    agent.send(new ToAgent.Kill(index));
  }

  String host() {
    return agent.readyHost.name();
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
    if (ranOutOfHeap()) {
      return "ran out of memory (" + ExitStatus.HEAP_HINT + ")";
    }
    return status == null ? "died" : ExitStatus.describe(status);
  }

  /** A program that exits with that status itself runs the shutdown hooks. */
  boolean ranOutOfHeap() {
    return status != null && status == ExitStatus.OUT_OF_HEAP && !exiting;
  }

  String name() {
    return (isSpare() ? "a spare JVM" : RankNames.of(rankIds)) + " on " + host();
  }

  /** Returns its name as the subject of a verb in the singular. */
  String subject() {
    return rankIds.size() > 1 ? "the JVM of " + name() : name();
  }
}
