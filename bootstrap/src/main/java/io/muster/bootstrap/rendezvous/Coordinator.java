package io.muster.bootstrap.rendezvous;

import io.muster.JobFailedException;
import io.muster.actors.membership.Contact;
import io.muster.actors.security.Gate;
import io.muster.actors.security.Secret;
import io.muster.bootstrap.control.Line;
import io.muster.bootstrap.control.Meeting;
import io.muster.bootstrap.control.Terms;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The meeting point that JVM 0 hosts when there is no launcher. Once the job has formed nothing
 * depends on it; it stays open only to tell latecomers why they cannot join. Thread-safe.
 */
final class Coordinator implements AutoCloseable {
  private static final Duration FIRST_WORD = Duration.ofSeconds(10);
  private static final Duration LAST_WORD = Duration.ofSeconds(1);

  /** A JVM that left may be early for the next job at this port, while this one is closing. */
  private static final Duration NEXT_JOB = Duration.ofSeconds(3);

  private static final int MAX_NAMED = 20;

  private enum Phase {
    SEATING,
    STARTING,
    FORMED,
    CLOSED
  }

  private final Gate gate;
  private final InetAddress bound;
  private final Terms terms;
  private final int jvms;
  private final Map<Integer, Line> seats = new TreeMap<>();
  private final Map<Integer, Contact> ready = new TreeMap<>();
  private final Set<Integer> left = new HashSet<>();
  private Phase phase = Phase.SEATING;
  private String lastRefusal = "";
  private @Nullable String failure;

  private Coordinator(Gate gate, InetAddress bound, Terms terms, int jvms) {
    this.gate = gate;
    this.bound = bound;
    this.terms = terms;
    this.jvms = jvms;
  }

  static Coordinator open(Endpoint endpoint, Secret secret, Terms terms, int jvms) {
    InetSocketAddress address = listenAddress(endpoint);
    try {
      Coordinator coordinator =
          new Coordinator(Gate.bind(address), address.getAddress(), terms, jvms);
      coordinator.gate.open(secret, Meeting.PURPOSE, coordinator::serve);
      return coordinator;
    } catch (IOException e) {
      throw new JobFailedException(
          "JVM 0 cannot listen at %s (%s): either index 0 is taken by another JVM, or the job needs another port"
              .formatted(endpoint, e.getMessage()),
          e);
    }
  }

  /** A name that means loopback only here, or that leads here from outside, needs every address. */
  private static InetSocketAddress listenAddress(Endpoint endpoint) {
    try {
      InetSocketAddress named = endpoint.resolve();
      boolean saysLoopback = endpoint.host().matches("(?i)localhost|[0-9.]+|.*:.*");
      if (named.getAddress().isLoopbackAddress()
          ? saysLoopback
          : Addresses.isOwn(named.getAddress())) {
        return named;
      }
    } catch (UnknownHostException expected) {
      // A container's name may be published only after it has started.
    }
    return new InetSocketAddress(endpoint.port());
  }

  /** Returns where this JVM reaches its own coordinator. */
  Endpoint fromWithin() {
    InetAddress address = bound.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : bound;
    return new Endpoint(address.getHostAddress(), gate.port());
  }

  private void serve(SocketChannel channel) throws IOException {
    try (Line line = Line.over(channel)) {
      Meeting first = line.receive(Meeting.class, FIRST_WORD);
      if (first instanceof Meeting.StillRunning survivor) {
        restarted(survivor.index());
      } else if (first instanceof Meeting.Apply apply && seat(apply, line)) {
        follow(apply.index(), line);
      }
      line.flush(LAST_WORD);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void follow(int index, Line line) throws IOException {
    Meeting message = null;
    try {
      message = line.receive(Meeting.class, Line.FOREVER);
      if (message instanceof Meeting.Ready opened) {
        ready(index, opened.contact());
        message = line.receive(Meeting.class, Line.FOREVER);
      }
    } finally {
      vacate(index, line, message);
    }
  }

  private synchronized boolean seat(Meeting.Apply apply, Line line) throws InterruptedException {
    int index = apply.index();
    long deadline = System.nanoTime() + NEXT_JOB.toNanos();
    while (left.contains(index) && phase == Phase.FORMED && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
    if (phase == Phase.CLOSED && failure == null) {
      return false;
    }
    Optional<String> refusal = refusal(apply);
    if (refusal.isPresent()) {
      lastRefusal = " One was refused: " + refusal.get() + ".";
      line.send(new Meeting.Refused(refusal.get()));
      return false;
    }
    seats.put(index, line);
    if (seats.size() == jvms) {
      phase = Phase.STARTING;
      String outside =
          seats.values().stream()
              .map(Line::localAddress)
              .filter(address -> !address.isLoopbackAddress())
              .map(InetAddress::getHostAddress)
              .findFirst()
              .orElse("");
      tellAll(new Meeting.Accepted(JobIds.fresh(), outside));
    }
    return true;
  }

  private Optional<String> refusal(Meeting.Apply apply) {
    int index = apply.index();
    Optional<String> conflict =
        Optional.ofNullable(failure).or(() -> apply.terms().conflict(index, terms, 0));
    if (conflict.isPresent()) {
      return conflict;
    } else if (index < 0 || index >= jvms) {
      return Optional.of("a job of %d JVMs has no index %d".formatted(jvms, index));
    } else if (seats.containsKey(index)) {
      return Optional.of(
          "index %d is taken by another JVM; give each its own, and if this one was restarted, restart the whole job"
              .formatted(index));
    } else if (phase != Phase.SEATING) {
      return Optional.of(restartAdvice(index, left.contains(index) ? "it left" : "its death"));
    }
    return Optional.empty();
  }

  private static String restartAdvice(int index, String after) {
    return "JVM %d was restarted after %s, and cannot rejoin the job that is still running; restart the whole job"
        .formatted(index, after);
  }

  private synchronized void ready(int index, Contact contact) {
    ready.put(index, contact);
    if (phase == Phase.STARTING && ready.size() == jvms) {
      phase = Phase.FORMED;
      tellAll(new Meeting.Formed(List.copyOf(ready.values())));
    }
  }

  private synchronized void vacate(int index, Line line, @Nullable Meeting lastWord) {
    boolean gaveUp = lastWord instanceof Meeting.GiveUp;
    if (phase == Phase.STARTING) {
      abandon(gaveUp ? missing(ready.keySet()) : "JVM " + index + " ended while the job formed");
    } else if (phase == Phase.SEATING && gaveUp && index == 0) {
      abandon(missing(seats.keySet()));
    } else if (phase == Phase.SEATING && gaveUp) {
      line.send(new Meeting.Refused(missing(seats.keySet())));
    } else if (lastWord instanceof Meeting.Goodbye) {
      left.add(index);
    }
    seats.remove(index);
  }

  private String missing(Set<Integer> present) {
    List<Integer> absent =
        IntStream.range(0, jvms)
            .filter(i -> !present.contains(i))
            .limit(MAX_NAMED)
            .boxed()
            .toList();
    return "only %d of %d JVMs came within muster.join-timeout; the missing indexes include %s.%s"
        .formatted(present.size(), jvms, absent, lastRefusal);
  }

  private synchronized void restarted(int survivor) {
    if (phase == Phase.SEATING) {
      abandon(restartAdvice(0, "its death") + ", starting with JVM " + survivor);
    }
  }

  private void abandon(String reason) {
    phase = Phase.CLOSED;
    failure = reason;
    tellAll(new Meeting.Refused(reason));
  }

  private void tellAll(Record message) {
    seats.values().forEach(line -> line.send(message));
  }

  @Override
  public void close() {
    gate.close();
    List<Line> lines;
    synchronized (this) {
      if (phase == Phase.FORMED) {
        tellAll(new Meeting.Goodbye());
      }
      phase = Phase.CLOSED;
      lines = List.copyOf(seats.values());
      notifyAll();
    }
    for (Line line : lines) {
      line.flush(LAST_WORD);
      line.close();
    }
  }
}
