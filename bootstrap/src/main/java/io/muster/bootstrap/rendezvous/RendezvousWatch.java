package io.muster.bootstrap.rendezvous;

import io.muster.actors.node.Node;
import io.muster.bootstrap.control.ControlConnection;
import io.muster.bootstrap.control.DaemonThreads;
import io.muster.bootstrap.control.RendezvousMessage;
import java.io.IOException;
import java.time.Duration;

/**
 * Tells a restarted JVM 0 that its job is still running. That JVM knows only the coordinator's
 * address, which is its own, and would otherwise wait for JVMs that never apply again. So while the
 * job has no JVM 0, a thread in each member keeps calling that address.
 */
final class RendezvousWatch {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  private static final Duration PERIOD = Duration.ofSeconds(1);

  private RendezvousWatch() {}

  /** Opens a connection to the coordinator's port. */
  interface Dialler {
    ControlConnection dial() throws IOException;
  }

  /** Calls for as long as the node is in its job. */
  static void keep(Node node, Dialler coordinator, RendezvousMessage.StillRunning word) {

    Thread watcher =
        DaemonThreads.start(
            "rendezvous-watch",
            () -> {
              while (true) {
                Thread.sleep(PERIOD.toMillis());
                if (lacksCoordinator(node)) {
                  Thread.sleep(RendezvousServer.NEXT_JOB.toMillis());
                  while (lacksCoordinator(node)) {
                    call(coordinator, word);
                    Thread.sleep(PERIOD.toMillis());
                  }
                }
              }
            });
    node.onClose(watcher::interrupt);
  }

  private static boolean lacksCoordinator(Node node) {
    return node.job().isRunning()
        && node.roster().stream().noneMatch(entry -> entry.name().equals(Node.nameOfFounder(0)));
  }

  private static void call(Dialler coordinator, RendezvousMessage.StillRunning word) {
    try (ControlConnection call = coordinator.dial()) {
      call.send(word);
      call.receive(RendezvousMessage.class, TIMEOUT);
    } catch (IOException expected) {
      // Nobody has taken JVM 0's place, or its successor has read the message and hung up.
    }
  }
}
