package io.muster.bootstrap.launcher;

import io.muster.actors.membership.Peer;
import io.muster.bootstrap.control.ToAgent;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the launcher knows of one host's agent. Guarded by the {@link Supervisor}'s lock. */
final class AgentProxy {
  final int index;
  final ReadyHost readyHost;

  /** Never used on the launcher's own host. */
  final Lease lease = new Lease();

  /** Sends a command to the agent, without blocking. It is null until the agent has connected. */
  @Nullable Consumer<ToAgent> line;

  /** Drops the connections to the agent, or does nothing. */
  Runnable disconnect = () -> {};

  /** Where its JVMs listen by default. */
  String address = "";

  @Nullable Peer member;

  /** How long the launcher has waited for the agent to connect. */
  long startingMillis;

  boolean ready;

  /** It is given no more JVMs. */
  boolean retired;

  /** Why its JVMs end, once it is being given up. */
  @Nullable String cause;

  /** None of its JVMs can be running, and the other hosts have been told. */
  boolean lost;

  /** The agent has ended its JVMs or is lost, so the launcher need not wait for it. */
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
