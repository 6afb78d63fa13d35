package io.muster.bootstrap.rendezvous;

import io.muster.actors.node.Node;
import io.muster.actors.security.Handshake;
import io.muster.actors.security.Secret;
import io.muster.actors.security.SecurePort;
import io.muster.actors.system.NodePorts;
import io.muster.bootstrap.control.ControlConnection;
import io.muster.bootstrap.control.JobFingerprint;
import io.muster.bootstrap.control.JoinMessage;
import io.muster.bootstrap.control.JoinMessage.InJob;
import io.muster.bootstrap.rendezvous.Discovery.Reply;
import io.muster.runtime.membership.Admissions;
import io.muster.runtime.membership.RosterEntry;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Speaks the {@link JoinMessage}s of one JVM in an elastic job. It answers other JVMs at this JVM's
 * port, through {@link Discovery} until the JVM is in a job and as a member afterwards. It also
 * sends this JVM's own questions. Thread-safe.
 */
final class JoinPort {
  static final Discovery.Unknown ANOTHER_SECRET = new Discovery.Unknown("has another secret");

  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  final Discovery discovery;
  private final String endpoint;
  private final Secret secret;
  private final NodeOptions nodeOptions;
  private final boolean fromCluster;
  private volatile @Nullable Membership membership;

  private record Membership(Node node, InJob announcement) {}

  JoinPort(NodePorts ports, String endpoint, Secret secret, NodeOptions nodeOptions) {
    this.discovery = new Discovery(endpoint);
    this.endpoint = endpoint;
    this.secret = secret;
    this.nodeOptions = nodeOptions;
    this.fromCluster = ports.fixed();
  }

  void open(SecurePort port) {
    ControlConnection.serve(port, secret, JoinMessage.PURPOSE, this::serve);
  }

  /** Answers as a member from now on, and returns that answer. */
  InJob enter(Node node, String jobId, JobFingerprint terms) {
    InJob announcement = new InJob(endpoint, jobId, terms);
    membership = new Membership(node, announcement);
    return announcement;
  }

  private void serve(ControlConnection line) throws IOException, InterruptedException {
    line.send(answer(line.receive(JoinMessage.class, TIMEOUT)));
    line.flush(TIMEOUT);
  }

  private JoinMessage answer(JoinMessage request) throws InterruptedException {
    Membership now = membership;
    if (now == null) {
      return discovery.answer(request);
    } else if (request instanceof InJob other) {
      onMember(other);
    }
    if (!now.node().job().isRunning()) {
      return new JoinMessage.Busy();
    }
    return request instanceof JoinMessage.Apply apply
            && apply.jobId().equals(now.announcement().jobId())
        ? admit(now, apply.applicant())
        : now.announcement();
  }

  /**
   * This JVM has heard from a member of a job. If that is another, older job, this JVM leaves its
   * own. Job ids sort by age. A second job can form only if {@link Discovery} could not see the
   * first.
   */
  void onMember(InJob other) {
    Membership now = membership;
    if (now != null && fromCluster && other.jobId().compareTo(now.announcement().jobId()) < 0) {
      now.node()
          .shutOut(
              "the JVM at %s has met an older job at %s, so it ends"
                  .formatted(endpoint, other.endpoint()));
    }
  }

  private JoinMessage admit(Membership now, Admissions.Applicant applicant)
      throws InterruptedException {
    Optional<RosterEntry> rival =
        now.node().admissions(admissions -> Optional.ofNullable(admissions.rivalOf(applicant)));
    if (rival.isPresent()
        && ask(rival.get().endpoint(), now.announcement()) instanceof Discovery.Heard heard
        && heard.message() instanceof InJob) {
      return new JoinMessage.Refused(
          "%s is taken by the JVM at %s; give each its own"
              .formatted(applicant.name(), rival.get().endpoint()));
    }
    CompletableFuture<Admissions.Answer> answer =
        now.node().admissions(admissions -> admissions.apply(applicant));
    try {
      answer.get(TIMEOUT.toMillis() / 2, TimeUnit.MILLISECONDS);
    } catch (TimeoutException | ExecutionException e) {
      answer.complete(new Admissions.Later("a member of the job does not answer"));
    }
    return new JoinMessage.Answered(answer.join());
  }

  Reply ask(String target, JoinMessage request) {
    try {
      InetSocketAddress address = HostPort.parse(target).resolve();
      try (ControlConnection line =
          ControlConnection.dial(address, secret, JoinMessage.PURPOSE, nodeOptions.settings())) {
        line.send(request);
        return new Discovery.Heard(line.receive(JoinMessage.class, TIMEOUT.multipliedBy(2)));
      }
    } catch (ConnectException e) {
      return new Discovery.Absent();
    } catch (Handshake.RefusedException e) {
      return ANOTHER_SECRET;
    } catch (IOException e) {
      return new Discovery.Unknown("does not answer (" + e + ")");
    }
  }
}
