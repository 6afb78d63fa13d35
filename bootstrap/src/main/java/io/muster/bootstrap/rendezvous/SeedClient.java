package io.muster.bootstrap.rendezvous;

import io.muster.Job;
import io.muster.JobFailedException;
import io.muster.WaitInterruptedException;
import io.muster.actors.node.Node;
import io.muster.actors.security.Secret;
import io.muster.actors.security.SecurePort;
import io.muster.actors.system.ActorSystems;
import io.muster.actors.system.NodePorts;
import io.muster.runtime.settings.Setting;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Takes one JVM into a job from {@code Builder.cluster}. It resolves the names, binds the ports,
 * runs an {@link ElasticJoin}, and waits for {@code minJvms} members. Used once, by one thread.
 */
public final class SeedClient {
  private static final int CLUSTER_PORT_OFFSET = 1000;
  private static final int LAST_PORT = 65_535;
  private static final long PAUSE_MILLIS = 100;

  /** How long a predecessor gets to free the ports. */
  private static final Duration HANDOVER = Duration.ofSeconds(5);

  /** One entry for each name that this process has been given as itself or as a seed. */
  private static final Map<String, List<InetAddress>> LAST_RESOLVED = new ConcurrentHashMap<>();

  private final NodeOptions nodeOptions;
  private final HostPort self;
  private final List<HostPort> seeds;
  private final Secret secret;
  private final long deadlineNanos;

  public SeedClient(NodeOptions nodeOptions, HostPort self, List<HostPort> seeds, Secret secret) {
    this.nodeOptions = nodeOptions;
    this.self = self;
    this.seeds = seeds;
    this.secret = secret;
    deadlineNanos =
        System.nanoTime() + nodeOptions.settings().duration(Setting.JOIN_TIMEOUT).toNanos();
  }

  /** Joins the job or founds it, and returns this JVM's node once the job has so many members. */
  public Node join(int ranks, int minJvms) {
    if (nodeOptions.settings().text(Setting.LINK).equals("pekko")) {
      throw new IllegalArgumentException(
          "a job from cluster has no pekko link; its own links are encrypted by muster.encrypt");
    }
    try {
      InetAddress named = resolveSelf();
      InetAddress address = Addresses.choose(nodeOptions.settings(), reachable(self, named));
      ElasticJoin.Role role =
          new ElasticJoin.Role(self.toString(), ranks, -1, nodeOptions.terms(0));
      String endpoint = new HostPort(ActorSystems.literal(address), self.port()).toString();
      ClusterSeeds known =
          new ClusterSeeds(
              endpoint,
              () -> endpoints(named, address),
              new MemberFile(Path.of(System.getProperty("java.io.tmpdir")), secret, endpoint),
              // The file expires after half the join timeout. So former members that never answer
              // can delay this start, but cannot make it fail.
              nodeOptions.settings().duration(Setting.JOIN_TIMEOUT).dividedBy(2));
      Node node = null;
      while (node == null) {
        node =
            new ElasticJoin(nodeOptions, secret, address, bind(address), role, deadlineNanos)
                .join(known);
      }
      known.follow(node);
      awaitMembers(node, minJvms);
      return node;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new WaitInterruptedException(
          "the JVM at " + self + " was interrupted while joining its job", e);
    }
  }

  /** A container's name may be published only after it has started. */
  private InetAddress resolveSelf() throws InterruptedException {
    while (true) {
      List<InetAddress> addresses = resolve(self);
      if (!addresses.isEmpty()) {
        return addresses.stream()
            .filter(Addresses::isOwn)
            .findFirst()
            .orElseThrow(() -> failure("that is no address of " + Addresses.hostName(), null));
      } else if (System.nanoTime() - deadlineNanos >= 0) {
        throw failure("that name did not resolve within muster.join-timeout", null);
      }
      Thread.sleep(PAUSE_MILLIS);
    }
  }

  /** Many hosts resolve their own name to a loopback address, which their peers do not. */
  private InetAddress reachable(HostPort name, InetAddress named) {
    return !named.isLoopbackAddress() || name.isWrittenAsLoopback()
        ? named
        : seeds.stream()
            .flatMap(seed -> resolve(seed).stream())
            .filter(seed -> !seed.isLoopbackAddress())
            .flatMap(seed -> Addresses.toward(seed).stream())
            .findFirst()
            .or(() -> Addresses.isOwnName(name.host()) ? Addresses.outward() : Optional.empty())
            .orElse(named);
  }

  /**
   * Falls back to the name's last addresses. A partition can cut off the name server too, and the
   * seeds behind that partition must still be asked.
   */
  private static List<InetAddress> resolve(HostPort name) {
    try {
      List<InetAddress> found = List.of(InetAddress.getAllByName(name.host()));
      LAST_RESOLVED.put(name.host(), found);
      return found;
    } catch (UnknownHostException notStarted) {
      return LAST_RESOLVED.getOrDefault(name.host(), List.of());
    }
  }

  private Set<String> endpoints(InetAddress named, InetAddress own) {
    Set<String> endpoints = new HashSet<>();
    for (HostPort seed : seeds) {
      for (InetAddress address : resolve(seed)) {
        InetAddress bound =
            address.equals(named)
                ? own
                : Addresses.isOwnName(seed.host()) ? reachable(seed, address) : address;
        if (bound.getClass() == own.getClass()) {
          endpoints.add(new HostPort(ActorSystems.literal(bound), seed.port()).toString());
        }
      }
    }
    return endpoints;
  }

  private NodePorts bind(InetAddress address) throws InterruptedException {
    int chosen = nodeOptions.settings().count(Setting.CLUSTER_PORT);
    int cluster = chosen > 0 ? chosen : self.port() + CLUSTER_PORT_OFFSET;
    if (cluster > LAST_PORT || cluster == self.port()) {
      throw new IllegalArgumentException(
          "the JVM at %s cannot have %s as its second port; set muster.cluster-port"
              .formatted(self, cluster));
    }
    // Check the second port now. Pekko binds it later, on a thread where a failure could only end
    // the job.
    bind(address, cluster, "set muster.cluster-port").close();
    return new NodePorts(
        bind(address, self.port(), "give each JVM an address of its own"), cluster, true);
  }

  private SecurePort bind(InetAddress address, int port, String advice)
      throws InterruptedException {
    for (long start = System.nanoTime(); ; Thread.sleep(PAUSE_MILLIS)) {
      try {
        return SecurePort.bind(new InetSocketAddress(address, port));
      } catch (IOException e) {
        if (System.nanoTime() - start > HANDOVER.toNanos()) {
          throw failure(
              "it cannot listen on port %s (%s); %s".formatted(port, e.getMessage(), advice), e);
        }
      }
    }
  }

  private void awaitMembers(Node node, int minJvms) throws InterruptedException {
    CountDownLatch settled = new CountDownLatch(1);
    boolean met = false;
    try (Job.Subscription unused =
        node.job()
            .onChange(
                members -> {
                  if (members.isEmpty() || members.size() >= minJvms) {
                    settled.countDown();
                  }
                })) {
      if (!settled.await(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS)) {
        List<String> present = node.job().members().stream().map(Job.Member::address).toList();
        throw failure(
            "only %s of %s JVMs met within muster.join-timeout: %s"
                .formatted(present.size(), minJvms, present),
            null);
      } else if (!node.job().isRunning()) {
        throw failure("it was cut off while it waited for %s JVMs".formatted(minJvms), null);
      }
      met = true;
    } finally {
      if (!met) {
        node.close();
      }
    }
  }

  private JobFailedException failure(String reason, @Nullable Exception cause) {
    return new JobFailedException(
        "the JVM with the address %s could not join its job: %s".formatted(self, reason), cause);
  }
}
