package io.muster.bootstrap.rendezvous;

import io.muster.JobFailedException;
import io.muster.WaitInterruptedException;
import io.muster.actors.node.Node;
import io.muster.actors.security.Handshake;
import io.muster.actors.security.Secret;
import io.muster.actors.spec.NodeSpec;
import io.muster.bootstrap.control.ControlConnection;
import io.muster.bootstrap.control.RendezvousMessage;
import io.muster.runtime.settings.Setting;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One JVM's way into a job that has no launcher. Used once, by one thread. */
public final class RendezvousClient {
  private static final long FIRST_PAUSE_MILLIS = 10;
  private static final long LONGEST_PAUSE_MILLIS = 500;
  private static final Duration LAST_WORD = Duration.ofSeconds(2);

  private final NodeOptions nodeOptions;
  private final HostPort endpoint;
  private final Secret secret;
  private final int index;
  private final int jvms;
  private final long deadlineNanos;
  private @Nullable RendezvousServer coordinator;
  private @Nullable ControlConnection line;
  private @Nullable Node node;

  public RendezvousClient(
      NodeOptions nodeOptions, HostPort endpoint, Secret secret, int index, int jvms) {
    this.nodeOptions = nodeOptions;
    this.endpoint = endpoint;
    this.secret = secret;
    this.index = index;
    this.jvms = jvms;
    deadlineNanos =
        System.nanoTime() + nodeOptions.settings().duration(Setting.JOIN_TIMEOUT).toNanos();
  }

  /** Waits for every JVM, and returns this one's node, which has begun. */
  public Node join(int ranks) {
    boolean joined = false;
    try {
      // A wrong address should not have to wait for the others.
      Addresses.choose(nodeOptions.settings(), InetAddress.getLoopbackAddress());
      if (index == 0) {
        coordinator = RendezvousServer.open(endpoint, secret, nodeOptions.terms(jvms), jvms);
      }
      Node begun = applyUntilFormed(ranks);
      joined = true;
      return begun;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new WaitInterruptedException("JVM " + index + " was interrupted while joining its job");
    } finally {
      if (!joined) {
        unwind();
      }
    }
  }

  private Node applyUntilFormed(int ranks) throws InterruptedException {
    HostPort target = coordinator == null ? endpoint : coordinator.fromWithin();
    for (long pause = FIRST_PAUSE_MILLIS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
      try {
        line =
            ControlConnection.over(
                Handshake.dial(target.resolve(), secret, RendezvousMessage.PURPOSE));
        return form(line, ranks);
      } catch (Handshake.RefusedException e) {
        throw failure("the coordinator there has another secret; give every JVM the same", e);
      } catch (IOException e) {
        if (Thread.interrupted()) {
          throw (InterruptedException) new InterruptedException().initCause(e);
        } else if (node != null) {
          throw failure("JVM 0 was lost while the job formed", e);
        } else if (System.nanoTime() - deadlineNanos >= 0) {
          throw failure(
              "JVM 0 did not answer there within muster.join-timeout (%s). If it has ended and this JVM was restarted, restart the whole job"
                  .formatted(e),
              e);
        } else if (line != null) {
          line.close();
        }
        Thread.sleep(pause);
      }
    }
  }

  private Node form(ControlConnection to, int ranks) throws IOException {
    to.send(new RendezvousMessage.Apply(index, nodeOptions.terms(jvms)));
    RendezvousMessage.Accepted accepted = await(to, RendezvousMessage.Accepted.class);
    InetAddress own = to.localAddress();
    if (own.isLoopbackAddress() && !accepted.coordinatorAddress().isEmpty()) {
      own = Addresses.parse(accepted.coordinatorAddress());
    }
    NodeSpec.Peering peering =
        new NodeSpec.Peering(
            accepted.jobId(),
            secret.derive(accepted.jobId()),
            Addresses.choose(nodeOptions.settings(), own),
            jvms,
            null);
    Node started =
        Node.start(nodeOptions.spec(index, ranks, Addresses.hostName(), peering, null, false));
    node = started;
    to.send(new RendezvousMessage.Ready(started.contact()));
    started.begin(await(to, RendezvousMessage.Formed.class).founders());
    if (coordinator != null) {
      RendezvousServer hosted = coordinator;
      started.onClose(
          () -> {
            hosted.close();
            to.close();
          });
    } else {
      started.onClose(RendezvousWatch.keep(to, started, endpoint, secret, index)::close);
    }
    return started;
  }

  private <T extends RendezvousMessage> T await(ControlConnection from, Class<T> expected)
      throws IOException {
    RendezvousMessage message;
    try {
      message = from.receiveBy(RendezvousMessage.class, deadlineNanos);
    } catch (SocketTimeoutException e) {
      from.send(new RendezvousMessage.GiveUp());
      do {
        message = from.receive(RendezvousMessage.class, LAST_WORD);
      } while (!(message instanceof RendezvousMessage.Refused));
    }
    if (message instanceof RendezvousMessage.Refused refused) {
      throw failure(refused.reason(), null);
    } else if (!expected.isInstance(message)) {
      throw new ProtocolException("the coordinator spoke out of turn");
    }
    return expected.cast(message);
  }

  private JobFailedException failure(String reason, @Nullable Exception cause) {
    return new JobFailedException(
        "JVM %d could not join the job at %s: %s".formatted(index, endpoint, reason), cause);
  }

  private void unwind() {
    if (line != null) {
      line.close();
    }
    if (node != null) {
      node.close();
    }
    if (coordinator != null) {
      coordinator.close();
    }
  }
}
