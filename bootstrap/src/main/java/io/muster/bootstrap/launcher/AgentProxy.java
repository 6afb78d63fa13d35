package io.muster.bootstrap.launcher;

import io.muster.actors.cluster.Peer;
import io.muster.bootstrap.control.ToAgent;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the launcher knows of one host's agent. Guarded by the {@link Supervisor}'s lock. */
final class AgentProxy {
  final int index;
  final ReadyHost readyHost;

  /** Never used on the launcher's own host. */
  final Lease lease = new Lease();

  /** Set once the agent has called. It never blocks. */
  @Nullable Consumer<ToAgent> line;

  /** Drops the connections to the agent, or does nothing. */
  Runnable disconnect = () -> {};

  /** Where its JVMs listen by default. */
  String address = "";

  @Nullable Peer member;

  /** How long it has taken so far to call. */
  long startingMillis;

  boolean ready;

  /** It is given no more JVMs. */
  boolean retired;

  /** Why its JVMs end, once it is being given up. */
  @Nullable String cause;

  /** None of its JVMs can be running, and the other hosts have been told. */
  boolean lost;

  /** It has nothing more to say. */
  boolean finished;

  AgentProxy(int index, ReadyHost readyHost) {
    this.index = index;
    this.readyHost = readyHost;
  }

  void send(ToAgent command) {
    if (line != null && !lost) {
      line.accept(command);
    }
  }
}
