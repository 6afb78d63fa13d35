package io.muster.bootstrap.rendezvous;

import io.muster.actors.node.Node;
import io.muster.actors.security.Handshake;
import io.muster.actors.security.Secret;
import io.muster.bootstrap.control.ControlConnection;
import io.muster.bootstrap.control.DaemonThreads;
import io.muster.bootstrap.control.RendezvousMessage;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;

/**
 * A member's tie to the coordinator after the job has formed. A restarted JVM 0 has no memory and
 * would wait for JVMs that never apply again, so when JVM 0 dies, the members keep calling at its
 * port to tell a successor that the job goes on.
 */
final class RendezvousWatch implements AutoCloseable {
  private static final Duration PERIOD = Duration.ofSeconds(2);
  private static final int GOODBYE_PERIODS = 5;

  private final ControlConnection line;
  private final Thread watcher;

  private RendezvousWatch(ControlConnection line, Thread watcher) {
    this.line = line;
    this.watcher = watcher;
  }

  static RendezvousWatch keep(
      ControlConnection line, Node node, HostPort coordinator, Secret secret, int index) {
    return new RendezvousWatch(
        line,
        DaemonThreads.start(
            "rendezvous-watch",
            () -> {
              if (!endsInOrder(line, node)) {
                callAt(coordinator, secret, index);
              }
            }));
  }

  private static boolean endsInOrder(ControlConnection line, Node node) {
    // A host that loses power closes no connection, so the node's verdict counts too. It also
    // covers a JVM 0 that is leaving, whose goodbye therefore gets some time.
    for (int periodsGone = 0; periodsGone < GOODBYE_PERIODS; ) {
      try {
        return line.receive(RendezvousMessage.class, PERIOD) instanceof RendezvousMessage.Goodbye;
      } catch (SocketTimeoutException e) {
        periodsGone += node.isDead(0) ? 1 : 0;
      } catch (IOException e) {
        return false;
      }
    }
    return false;
  }

  private static void callAt(HostPort coordinator, Secret secret, int index)
      throws InterruptedException {
    while (true) {
      Thread.sleep(PERIOD.toMillis());
      try (ControlConnection call =
          ControlConnection.over(
              Handshake.dial(coordinator.resolve(), secret, RendezvousMessage.PURPOSE))) {
        call.send(new RendezvousMessage.StillRunning(index));
        call.flush(PERIOD);
      } catch (IOException expected) {
        // Nobody has taken JVM 0's place.
      }
    }
  }

  @Override
  public void close() {
    line.send(new RendezvousMessage.Goodbye());
    line.flush(PERIOD);
    watcher.interrupt();
    line.close();
  }
}
