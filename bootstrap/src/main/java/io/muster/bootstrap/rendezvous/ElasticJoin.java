package io.muster.bootstrap.rendezvous;

import io.muster.JobFailedException;
import io.muster.actors.membership.Machine;
import io.muster.actors.node.Node;
import io.muster.actors.progress.Cores;
import io.muster.actors.security.Secret;
import io.muster.actors.spec.Contact;
import io.muster.actors.spec.NodeSpec;
import io.muster.actors.system.ActorSystems;
import io.muster.actors.system.NodePorts;
import io.muster.bootstrap.control.DaemonThreads;
import io.muster.bootstrap.control.JobFingerprint;
import io.muster.bootstrap.control.JoinMessage;
import io.muster.bootstrap.control.JoinMessage.InJob;
import io.muster.bootstrap.rendezvous.Discovery.Reply;
import io.muster.runtime.membership.Admissions;
import io.muster.runtime.membership.RosterEntry;
import io.muster.runtime.settings.Setting;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Takes one JVM into an elastic job. It asks the seeds in rounds until {@link Discovery} decides to
 * join or to found, applies to a member, and starts the node with the index that it is given.
 * {@link Admissions} describes the whole protocol. Used once, by one thread.
 */
final class ElasticJoin {
  private static final Duration PAUSE = Duration.ofMillis(100);
  private static final Duration ROUND_LIMIT = Duration.ofSeconds(3);

  private final NodeOptions nodeOptions;
  private final Secret secret;
  private final InetAddress address;
  private final NodePorts ports;
  private final JobFingerprint terms;
  private final Admissions.Applicant applicant;
  private final JoinPort port;
  private final long deadlineNanos;
  private @Nullable InJob announcement;
  private boolean putOut;
  private String obstacle = "it had no time to ask";

  /**
   * What a JVM joins as.
   *
   * @param founder its index in a job that began at a fixed size, or -1
   */
  record Role(String name, int ranks, int founder, JobFingerprint terms) {}

  ElasticJoin(
      NodeOptions nodeOptions,
      Secret secret,
      InetAddress address,
      NodePorts ports,
      Role role,
      long deadlineNanos) {
    this.nodeOptions = nodeOptions;
    this.secret = secret;
    this.address = address;
    this.ports = ports;
    this.terms = role.terms();
    this.deadlineNanos = deadlineNanos;
    String host = Addresses.hostName();
    int shared = ports.shared().port();
    Contact contact =
        new Contact(
            -1,
            role.ranks(),
            host,
            Machine.identity(host),
            ProcessHandle.current().pid(),
            Cores.ownMask(),
            ActorSystems.literal(address),
            nodeOptions.settings().text(Setting.LINK).equals("pekko") ? ports.cluster() : shared,
            shared);
    applicant =
        new Admissions.Applicant(
            role.name(), contact.endpoint(), role.ranks(), role.founder(), contact.toBytes());
    port = new JoinPort(ports, contact.endpoint(), secret, nodeOptions);
  }

  /**
   * Returns this JVM's node once every member knows it. In every other case it closes the JVM's
   * port.
   *
   * <p>Null means that the caller should begin again. Either the members gave this JVM up while it
   * was joining, or the job has a fixed size and none of its known members listens any more.
   */
  @Nullable Node join(Seeds seeds) throws InterruptedException {
    Node node = null;
    port.open(ports.shared());
    try (ParallelCalls calls = new ParallelCalls(port)) {
      node = search(seeds, calls);
      return node;
    } finally {
      if (node == null) {
        ports.shared().close();
      }
    }
  }

  private @Nullable Node search(Seeds seeds, ParallelCalls calls) throws InterruptedException {
    long refusedSince = System.nanoTime();
    while (System.nanoTime() - deadlineNanos < 0) {
      Set<String> endpoints = seeds.endpoints();
      Set<String> targets =
          port.discovery.beginRound(endpoints, seeds.past(endpoints), System.nanoTime());
      Map<String, Reply> replies = calls.ask(targets, port.discovery.question(), ROUND_LIMIT);
      Discovery.Decision decision = port.discovery.endRound(replies, System.nanoTime());
      Node node = null;
      if (decision instanceof Discovery.Found) {
        node = start(JobIds.byAge(), new Admissions.Welcome(0, Admissions.founding(applicant)));
      } else if (decision instanceof Discovery.Join join) {
        node = apply(join.member());
      } else if (decision instanceof Discovery.Wait wait) {
        obstacle = wait.reason();
      }
      if (node != null) {
        if (ports.fixed()) {
          keepCalling(node, seeds);
        }
        return node;
      } else if (putOut
          || (!ports.fixed()
              && replies.values().stream().allMatch(Discovery.Absent.class::isInstance))) {
        return null;
      }
      // Another secret is an error only if no JVM answers that shares this one's. Otherwise the
      // other JVM is the odd one out, and this one waits for it to go.
      if (!replies.containsValue(JoinPort.ANOTHER_SECRET)
          || replies.values().stream().anyMatch(Discovery.Heard.class::isInstance)) {
        refusedSince = System.nanoTime();
      } else if (System.nanoTime() - refusedSince > Discovery.QUIET_PERIOD.toNanos()) {
        List<String> others =
            replies.keySet().stream()
                .filter(key -> JoinPort.ANOTHER_SECRET.equals(replies.get(key)))
                .toList();
        throw failure(
            "the JVM at %s has another secret; give every JVM the same".formatted(others.get(0)));
      }
      Thread.sleep(PAUSE.toMillis());
    }
    throw failure("muster.join-timeout has passed; " + obstacle);
  }

  private @Nullable Node apply(InJob member) throws InterruptedException {
    Optional<String> conflict =
        terms.conflict("this JVM", member.terms(), "the JVM at " + member.endpoint());
    if (conflict.isPresent()) {
      throw failure(conflict.get());
    }
    // Each redirection leads to an older JVM, so they come to an end.
    for (String target = member.endpoint(); ; ) {
      Reply reply = port.ask(target, new JoinMessage.Apply(member.jobId(), applicant));
      JoinMessage message = reply instanceof Discovery.Heard heard ? heard.message() : null;
      Admissions.Answer answer =
          message instanceof JoinMessage.Answered answered ? answered.answer() : null;
      if (message instanceof JoinMessage.Refused refused) {
        throw failure(refused.reason());
      } else if (answer instanceof Admissions.Welcome welcome) {
        return start(member.jobId(), welcome);
      } else if (answer instanceof Admissions.Redirect redirect) {
        target = redirect.endpoint();
      } else {
        String why = reply instanceof Discovery.Unknown unknown ? unknown.why() : "does not answer";
        obstacle =
            answer instanceof Admissions.Later later
                ? later.reason()
                : "the job's oldest JVM, at %s, %s".formatted(target, why);
        return null;
      }
    }
  }

  private @Nullable Node start(String jobId, Admissions.Welcome welcome)
      throws InterruptedException {
    NodeSpec.Peering peering =
        new NodeSpec.Peering(
            jobId, secret.derive(jobId), address, welcome.view().members().size(), null, ports);
    Node node =
        Node.start(
            nodeOptions.spec(
                welcome.jvm(), applicant.ranks(), Addresses.hostName(), peering, null, false));
    boolean known = false;
    try {
      CompletableFuture<Void> arrival = node.join(welcome.view());
      announcement = port.enter(node, jobId, terms);
      node.awaitEntry(
          arrival,
          System.nanoTime() + Math.max(deadlineNanos - System.nanoTime(), ROUND_LIMIT.toNanos()));
      known = true;
      return node;
    } catch (JobFailedException e) {
      // The members give up a JVM that is slow to start, or that a partition has caught.
      putOut = node.hasFailed() && System.nanoTime() - deadlineNanos < 0;
      if (!putOut) {
        throw e;
      }
      return null;
    } finally {
      if (!known) {
        node.close();
      }
    }
  }

  /** Tells the seeds that the job is here, for as long as this JVM is. */
  private void keepCalling(Node node, Seeds seeds) {
    InJob own = Objects.requireNonNull(announcement);
    Thread caller =
        DaemonThreads.start(
            "seed-calls",
            () -> {
              try (ParallelCalls calls = new ParallelCalls(port)) {
                while (node.job().isRunning()) {
                  long startNanos = System.nanoTime();
                  Set<String> endpoints = seeds.endpoints();
                  List<RosterEntry> roster = node.roster();
                  seeds.onMembers(roster, endpoints);
                  Set<String> targets = Discovery.seedsToCall(own.endpoint(), endpoints, roster);
                  for (Reply reply : calls.ask(targets, own, Discovery.CALL_PERIOD).values()) {
                    if (reply instanceof Discovery.Heard heard
                        && heard.message() instanceof InJob other) {
                      port.onMember(other);
                    }
                  }
                  TimeUnit.NANOSECONDS.sleep(
                      Discovery.CALL_PERIOD.toNanos() - (System.nanoTime() - startNanos));
                }
              }
            });
    node.onClose(caller::interrupt);
  }

  private JobFailedException failure(String reason) {
    return new JobFailedException(
        "the JVM with %s could not join its job: %s"
            .formatted(
                ports.fixed() ? "the address " + applicant.name() : applicant.name(), reason));
  }
}
