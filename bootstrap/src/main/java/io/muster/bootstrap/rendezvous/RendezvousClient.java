package io.muster.bootstrap.rendezvous;

import io.muster.JobFailedException;
import io.muster.WaitInterruptedException;
import io.muster.actors.node.Node;
import io.muster.actors.security.Encryption;
import io.muster.actors.security.Handshake;
import io.muster.actors.security.JobTls;
import io.muster.actors.security.Secret;
import io.muster.actors.security.SecurePort;
import io.muster.actors.spec.NodeSpec;
import io.muster.actors.system.ActorSystems;
import io.muster.actors.system.NodePorts;
import io.muster.bootstrap.control.ControlConnection;
import io.muster.bootstrap.control.RendezvousMessage;
import io.muster.runtime.membership.RosterEntry;
import io.muster.runtime.settings.Setting;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NoRouteToHostException;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Takes one JVM into a job of a fixed size that has no launcher. JVM 0 opens the {@link
 * RendezvousServer}, and every JVM, JVM 0 included, applies there as {@link RendezvousMessage}
 * describes. If the job is running already, the server names its members, and this JVM joins
 * through them with an {@link ElasticJoin}. Used once, by one thread.
 */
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
  private @Nullable SecurePort port;
  private boolean stays;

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

  /**
   * Waits for every JVM, or rejoins the running job, and returns this one's node, which has begun.
   *
   * @param stays whether it outlives its first run, and so can rejoin and be rejoined
   */
  public Node join(int ranks, boolean stays) {
    this.stays = stays;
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
    // A TLS failure is kept for the report. The later failures only show that JVM 0 has given up
    // too.
    SSLException tlsFailure = null;
    for (long pause = FIRST_PAUSE_MILLIS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
      try {
        line = coordinator == null ? dial(endpoint) : dialOwn(coordinator);
        return form(line, ranks);
      } catch (Handshake.RefusedException e) {
        throw failure("the coordinator there has another secret; give every JVM the same", e);
      } catch (JobTls.UnavailableException e) {
        throw failure(String.valueOf(e.getMessage()), e);
      } catch (IOException e) {
        tlsFailure = e instanceof SSLException failed ? failed : tlsFailure;
        if (Thread.interrupted()) {
          throw (InterruptedException) new InterruptedException().initCause(e);
        } else if (node != null) {
          throw failure("JVM 0 was lost while the job formed", e);
        } else if (System.nanoTime() - deadlineNanos >= 0) {
          IOException cause = tlsFailure != null ? tlsFailure : e;
          throw failure(
              "JVM 0 did not answer there within muster.join-timeout (%s). A restarted JVM can rejoin only while JVM 0 runs"
                  .formatted(cause),
              cause);
        } else if (line != null) {
          line.close();
        }
        Thread.sleep(pause);
      }
    }
  }

  private ControlConnection dial(HostPort target) throws IOException {
    return ControlConnection.dial(
        target.resolve(), secret, RendezvousMessage.PURPOSE, nodeOptions.settings());
  }

  /** JVM 0 dials its own server. That connection stays on this host, whatever its address is. */
  private ControlConnection dialOwn(RendezvousServer server) throws IOException {
    return ControlConnection.dial(
        server.fromWithin().resolve(),
        secret,
        RendezvousMessage.PURPOSE,
        Encryption.covers(nodeOptions.settings(), true));
  }

  private Node form(ControlConnection to, int ranks) throws IOException, InterruptedException {
    to.send(new RendezvousMessage.Apply(index, nodeOptions.terms(jvms)));
    RendezvousMessage answer = await(to, RendezvousMessage.class);
    Node begun;
    if (answer instanceof RendezvousMessage.Accepted accepted) {
      begun = found(to, accepted, ranks);
    } else if (answer instanceof RendezvousMessage.Rejoin rejoin) {
      to.close();
      begun = rejoin(rejoin.endpoints(), ranks);
    } else {
      throw new ProtocolException("the coordinator spoke out of turn");
    }
    RendezvousServer hosted = coordinator;
    if (hosted == null) {
      RendezvousWatch.keep(
          begun,
          () -> dial(endpoint),
          new RendezvousMessage.StillRunning(index, stays ? begun.contact().endpoint() : ""));
    } else if (stays) {
      hosted.sendLatecomersTo(() -> begun.roster().stream().map(RosterEntry::endpoint).toList());
    }
    begun.onClose(
        () -> {
          if (hosted != null) {
            hosted.close();
          }
          to.send(new RendezvousMessage.Goodbye());
          to.flush(LAST_WORD);
          to.close();
        });
    return begun;
  }

  private Node found(ControlConnection to, RendezvousMessage.Accepted accepted, int ranks)
      throws IOException, InterruptedException {
    InetAddress own = to.localAddress();
    if (own.isLoopbackAddress() && !accepted.coordinatorAddress().isEmpty()) {
      own = Addresses.parse(accepted.coordinatorAddress());
    }
    own = Addresses.choose(nodeOptions.settings(), own);
    NodePorts ports = bind(own, 0);
    NodeSpec.Peering peering =
        new NodeSpec.Peering(
            accepted.jobId(), secret.derive(accepted.jobId()), own, jvms, null, ports);
    Node started =
        Node.start(nodeOptions.spec(index, ranks, Addresses.hostName(), peering, null, false));
    node = started;
    to.send(new RendezvousMessage.Ready(started.contact()));
    started.begin(await(to, RendezvousMessage.Formed.class).founders());
    if (stays) {
      JoinPort joins = new JoinPort(ports, started.contact().endpoint(), secret, nodeOptions);
      joins.enter(started, accepted.jobId(), nodeOptions.terms(jvms));
      joins.open(ports.shared());
    }
    started.awaitEntry(started.whenUp(), deadlineNanos);
    return started;
  }

  private Node rejoin(List<String> members, int ranks) throws IOException, InterruptedException {
    if (!stays) {
      throw failure(RendezvousServer.restartAdvice(index, "its death"), null);
    }
    InetAddress member = HostPort.parse(members.get(0)).resolve().getAddress();
    InetAddress own =
        Addresses.choose(
            nodeOptions.settings(),
            Addresses.toward(member).orElseThrow(() -> new NoRouteToHostException(members.get(0))));
    // With the Pekko link, the application must name Pekko's port before Pekko has started, so a
    // free port is chosen here.
    int cluster =
        nodeOptions.settings().text(Setting.LINK).equals("pekko") ? ActorSystems.freePort(own) : 0;
    ElasticJoin.Role role =
        new ElasticJoin.Role(Node.nameOfFounder(index), ranks, index, nodeOptions.terms(jvms));
    Node joined =
        new ElasticJoin(nodeOptions, secret, own, bind(own, cluster), role, deadlineNanos)
            .join(() -> Set.copyOf(members));
    if (joined == null) {
      if (coordinator != null) {
        coordinator.close();
        coordinator = RendezvousServer.open(endpoint, secret, nodeOptions.terms(jvms), jvms);
      }
      throw new IOException("the members at " + members + " have ended, or gave this JVM up");
    }
    return joined;
  }

  private NodePorts bind(InetAddress address, int cluster) throws IOException {
    port = SecurePort.bind(new InetSocketAddress(address, 0));
    return new NodePorts(port, cluster, false);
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
        "JVM %s could not join the job at %s: %s".formatted(index, endpoint, reason), cause);
  }

  private void unwind() {
    if (line != null) {
      line.close();
    }
    if (node != null) {
      node.close();
    }
    if (port != null) {
      port.close();
    }
    if (coordinator != null) {
      coordinator.close();
    }
  }
}
