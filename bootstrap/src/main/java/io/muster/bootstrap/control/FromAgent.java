package io.muster.bootstrap.control;

import io.muster.actors.membership.Peer;
import java.util.List;

/** What the agent of one host tells the launcher. */
public sealed interface FromAgent {
  /** The handshake's purpose on the launcher's port. */
  String PURPOSE = "launcher";

  /** The first message, with the address from which the agent reached the launcher. */
  record Hello(int host, String address) implements FromAgent {}

  /** The host has its class archive, and starts JVMs from now on. */
  record Ready() implements FromAgent {}

  /** Answers a ping, with the host's {@link System#nanoTime}. */
  record Pong(long pingNanos, long hostNanos) implements FromAgent {}

  /** The agent's contact point is open. This comes before the first JVM's {@code Register}. */
  record Listening(Peer member) implements FromAgent {}

  /** The cluster finds these hosts silent. */
  record Silent(List<Integer> hosts) implements FromAgent {}

  /** The agent cannot go on, and the cause is worded to follow a rank's name. */
  record Failed(String cause) implements FromAgent {}

  /**
   * Something reads rank 0's standard input other than by {@code System.in}, and cannot ask for it.
   */
  record WantsAllInput() implements FromAgent {}

  /** The agent has caught a stop signal, or a process around it has passed one on. */
  record Signalled(int number) implements FromAgent {}

  /** Answers {@code Finish}: no JVM and no file is left. */
  record Finished() implements FromAgent {}

  /** What concerns one JVM of the host. */
  sealed interface OfJvm {
    int jvm();
  }

  /** That JVM's process has started. */
  record Started(int jvm, long pid) implements FromAgent, OfJvm {}

  /** That JVM listens for its debugger. */
  record AwaitsDebugger(int jvm) implements FromAgent, OfJvm {}

  /** That JVM has called, and has been given its startup message. */
  record Connected(int jvm) implements FromAgent, OfJvm {}

  record Heard(int jvm, FromJvm message) implements FromAgent, OfJvm {}

  /**
   * That JVM has begun to miss heartbeats, or has stopped missing them.
   *
   * @param excuse why the agent lets it live, as words that follow its name; or empty
   */
  record Late(int jvm, boolean late, String excuse) implements FromAgent, OfJvm {}

  /** The cause of that JVM's end, where the agent knows more than the exit status will show. */
  record Blamed(int jvm, String cause) implements FromAgent, OfJvm {}

  /** That JVM's line has closed. Unless it had said that it is exiting, it has been killed. */
  record HungUp(int jvm) implements FromAgent, OfJvm {}

  record Exited(int jvm, int status) implements FromAgent, OfJvm {}
}
