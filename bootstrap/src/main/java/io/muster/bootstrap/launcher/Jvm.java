package io.muster.bootstrap.launcher;

import io.muster.actors.spec.Contact;
import io.muster.bootstrap.control.ToAgent;
import io.muster.bootstrap.control.ToJvm;
import io.muster.bootstrap.process.ExitStatus;
import io.muster.runtime.recovery.Spawner;
import io.muster.runtime.status.StatusTable;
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

  /** Why its agent lets it live although it is late, as words that follow its name; or empty. */
  String excuse = "";

  /** Set once its program has called Muster. */
  @Nullable Contact contact;

  /** How long it has taken so far to call Muster. */
  long startingMillis;

  /** Whether its program called {@code start} rather than {@code run}. */
  boolean service;

  // Facts about the JVM, each of which is set once and never cleared.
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

  /** The cause of its end, where the launcher knows more than the exit status shows. */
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

  /**
   * Returns words that say where it waits for a debugger, or null if it was not started for one.
   */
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

  /** Has its agent kill it. The other JVMs are told only once its end is proven. */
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

  /** Returns the cause of its end, as words that follow its name. */
  String cause() {
    if (cause != null) {
      return cause;
    }
    if (ranOutOfHeap()) {
      return "ran out of memory (" + ExitStatus.HEAP_HINT + ")";
    }
    return status == null ? "died" : ExitStatus.describe(status);
  }

  /**
   * A program might exit with the same status itself, but then the shutdown hooks run and set
   * {@link #exiting}.
   */
  boolean ranOutOfHeap() {
    return status != null && status == ExitStatus.OUT_OF_HEAP && !exiting;
  }

  String name() {
    return (isSpare() ? "a spare JVM" : StatusTable.ranks(rankIds)) + " on " + host();
  }

  /** Returns its name as the subject of a verb in the singular. */
  String subject() {
    return rankIds.size() > 1 ? "the JVM of " + name() : name();
  }
}
