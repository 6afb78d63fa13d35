package io.muster.bootstrap.rendezvous;

import io.muster.JobFailedException;
import io.muster.actors.security.Secret;
import io.muster.actors.security.SecurePort;
import io.muster.actors.spec.Contact;
import io.muster.bootstrap.control.ControlConnection;
import io.muster.bootstrap.control.JobFingerprint;
import io.muster.bootstrap.control.RendezvousMessage;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The meeting point that JVM 0 hosts when there is no launcher. Once the job has formed nothing
 * depends on it; it stays open only to tell restarted JVMs where to join. Thread-safe.
 */
final class RendezvousServer implements AutoCloseable {
  private static final Duration HELLO_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration LAST_WORD = Duration.ofSeconds(1);

  /**
   * How long an application to a formed job waits. A JVM that has just left may be applying for the
   * next job at this port while this server is still closing.
   */
  static final Duration NEXT_JOB = Duration.ofSeconds(3);

  private static final int MAX_NAMED = 20;

  private enum Phase {
    ADMITTING,
    STARTING,
    FORMED,
    CLOSED
  }

  private final SecurePort securePort;
  private final InetAddress bound;
  private final JobFingerprint terms;
  private final int jvms;
  private final Map<Integer, ControlConnection> clients = new TreeMap<>();
  private final Map<Integer, Contact> ready = new TreeMap<>();
  private final Set<Integer> left = new HashSet<>();
  private Phase phase = Phase.ADMITTING;
  private String lastRefusal = "";
  private @Nullable String failure;

  /** Where the running job takes joins; null before it runs, and if it ends with its one run. */
  private @Nullable Supplier<List<String>> members;

  private RendezvousServer(
      SecurePort securePort, InetAddress bound, JobFingerprint terms, int jvms) {
    this.securePort = securePort;
    this.bound = bound;
    this.terms = terms;
    this.jvms = jvms;
  }

  static RendezvousServer open(HostPort endpoint, Secret secret, JobFingerprint terms, int jvms) {
    InetSocketAddress address = listenAddress(endpoint);
    try {
      RendezvousServer coordinator =
          new RendezvousServer(SecurePort.bind(address), address.getAddress(), terms, jvms);
      ControlConnection.serve(
          coordinator.securePort, secret, RendezvousMessage.PURPOSE, coordinator::serve);
      return coordinator;
    } catch (IOException e) {
      throw new JobFailedException(
          "JVM 0 cannot listen at %s (%s): either index 0 is taken by another JVM, or the job needs another port"
              .formatted(endpoint, e.getMessage()),
          e);
    }
  }

  /**
   * Binds the named address if it is this host's own and means the same to every host. Otherwise it
   * binds every address: the name may resolve to loopback only here, or to an outside address that
   * is forwarded to this host.
   */
  private static InetSocketAddress listenAddress(HostPort endpoint) {
    try {
      InetSocketAddress named = endpoint.resolve();
      if (named.getAddress().isLoopbackAddress()
          ? endpoint.isWrittenAsLoopback()
          : Addresses.isOwn(named.getAddress())) {
        return named;
      }
    } catch (UnknownHostException expected) {
      // A container's name may be published only after it has started.
    }
    return new InetSocketAddress(endpoint.port());
  }

  /** Returns where this JVM reaches its own coordinator. */
  HostPort fromWithin() {
    InetAddress address = bound.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : bound;
    return new HostPort(address.getHostAddress(), securePort.port());
  }

  private void serve(ControlConnection line) throws IOException, InterruptedException {
    RendezvousMessage first = line.receive(RendezvousMessage.class, HELLO_TIMEOUT);
    if (first instanceof RendezvousMessage.StillRunning survivor) {
      restarted(survivor);
    } else if (first instanceof RendezvousMessage.Apply apply && admit(apply, line)) {
      follow(apply.index(), line);
    }
    line.flush(LAST_WORD);
  }

  /** The job runs in this JVM too, and takes restarted JVMs back. */
  synchronized void sendLatecomersTo(Supplier<List<String>> endpoints) {
    members = endpoints;
    notifyAll();
  }

  private void follow(int index, ControlConnection line) throws IOException {
    RendezvousMessage message = null;
    try {
      message = line.receive(RendezvousMessage.class, ControlConnection.FOREVER);
      if (message instanceof RendezvousMessage.Ready opened) {
        ready(index, opened.contact());
        message = line.receive(RendezvousMessage.class, ControlConnection.FOREVER);
      }
    } finally {
      release(index, line, message);
    }
  }

  private synchronized boolean admit(RendezvousMessage.Apply apply, ControlConnection line)
      throws InterruptedException {
    int index = apply.index();
    long deadline = System.nanoTime() + NEXT_JOB.toNanos();
    while ((members == null || left.contains(index) || clients.containsKey(index))
        && phase == Phase.FORMED
        && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
    if (phase == Phase.CLOSED && failure == null) {
      return false;
    }
    if (phase == Phase.FORMED
        && members != null
        && apply.terms().conflict(index, terms, 0).isEmpty()) {
      line.send(new RendezvousMessage.Rejoin(members.get()));
      return false;
    }
    Optional<String> refusal = refusal(apply);
    if (refusal.isPresent()) {
      lastRefusal = " One was refused: " + refusal.get() + ".";
      line.send(new RendezvousMessage.Refused(refusal.get()));
      return false;
    }
    clients.put(index, line);
    if (clients.size() == jvms) {
      phase = Phase.STARTING;
      String outside =
          clients.values().stream()
              .map(ControlConnection::localAddress)
              .filter(address -> !address.isLoopbackAddress())
              .map(InetAddress::getHostAddress)
              .findFirst()
              .orElse("");
      tellAll(new RendezvousMessage.Accepted(JobIds.fresh(), outside));
    }
    return true;
  }

  private Optional<String> refusal(RendezvousMessage.Apply apply) {
    int index = apply.index();
    Optional<String> conflict =
        Optional.ofNullable(failure).or(() -> apply.terms().conflict(index, terms, 0));
    if (conflict.isPresent()) {
      return conflict;
    } else if (index < 0 || index >= jvms) {
      return Optional.of("a job of %s JVMs has no index %s".formatted(jvms, index));
    } else if (clients.containsKey(index)) {
      return Optional.of("index %s is taken by another JVM; give each its own".formatted(index));
    } else if (phase != Phase.ADMITTING) {
      return Optional.of(restartAdvice(index, left.contains(index) ? "it left" : "its death"));
    }
    return Optional.empty();
  }

  static String restartAdvice(int index, String after) {
    return "JVM %s was restarted after %s, and cannot rejoin a job that ends with its one run; restart the whole job"
        .formatted(index, after);
  }

  private synchronized void ready(int index, Contact contact) {
    ready.put(index, contact);
    if (phase == Phase.STARTING && ready.size() == jvms) {
      phase = Phase.FORMED;
      tellAll(new RendezvousMessage.Formed(List.copyOf(ready.values())));
    }
  }

  private synchronized void release(
      int index, ControlConnection line, @Nullable RendezvousMessage lastWord) {
    boolean gaveUp = lastWord instanceof RendezvousMessage.GiveUp;
    if (phase == Phase.STARTING) {
      abandon(gaveUp ? missing(ready.keySet()) : "JVM " + index + " ended while the job formed");
    } else if (phase == Phase.ADMITTING && gaveUp && index == 0) {
      abandon(missing(clients.keySet()));
    } else if (phase == Phase.ADMITTING && gaveUp) {
      line.send(new RendezvousMessage.Refused(missing(clients.keySet())));
    } else if (lastWord instanceof RendezvousMessage.Goodbye) {
      left.add(index);
    }
    clients.remove(index);
    notifyAll();
  }

  private String missing(Set<Integer> present) {
    List<Integer> absent =
        IntStream.range(0, jvms)
            .filter(i -> !present.contains(i))
            .limit(MAX_NAMED)
            .boxed()
            .toList();
    return "only %s of %s JVMs came within muster.join-timeout; the missing indexes include %s.%s%s"
        .formatted(
            present.size(),
            jvms,
            absent,
            lastRefusal,
            securePort.tlsFailure().map(e -> " TLS with one failed: " + e.getMessage()).orElse(""));
  }

  private synchronized void restarted(RendezvousMessage.StillRunning survivor) {
    if (phase == Phase.ADMITTING && survivor.endpoint().isEmpty()) {
      abandon(restartAdvice(0, "its death") + ", starting with JVM " + survivor.index());
    } else if (phase == Phase.ADMITTING) {
      phase = Phase.FORMED;
      List<String> endpoints = List.of(survivor.endpoint());
      members = () -> endpoints;
      tellAll(new RendezvousMessage.Rejoin(endpoints));
    }
  }

  private void abandon(String reason) {
    phase = Phase.CLOSED;
    failure = reason;
    tellAll(new RendezvousMessage.Refused(reason));
  }

  private void tellAll(Record message) {
    clients.values().forEach(line -> line.send(message));
  }

  @Override
  public void close() {
    securePort.close();
    List<ControlConnection> lines;
    synchronized (this) {
      phase = Phase.CLOSED;
      lines = List.copyOf(clients.values());
      notifyAll();
    }
    for (ControlConnection line : lines) {
      line.flush(LAST_WORD);
      line.close();
    }
  }
}
