package io.muster.bootstrap.launcher;

import io.muster.bootstrap.control.Daemon;
import io.muster.bootstrap.control.FromJvm;
import io.muster.bootstrap.control.Line;
import io.muster.bootstrap.control.ToJvm;
import io.muster.bootstrap.process.JvmProcess;
import io.muster.bootstrap.status.Snapshot;
import io.muster.bootstrap.status.TraceFile;
import io.muster.runtime.status.TraceEvent;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * The threads that wait on the {@link Supervisor}'s behalf: one on each process, one on each line,
 * and one on the clock. Thread-safe.
 */
final class Watch {
  private static final Duration FIRST_WORD = Duration.ofSeconds(30);

  /** A process closes its line just before it can be reaped. Survivors wait this long for why. */
  private static final Duration FOR_STATUS = Duration.ofMillis(2);

  /** By default sshd drops callers when more than ten are logging in. */
  private static final int LOGINS_AT_ONCE = 8;

  private final Starter starter;
  private final @Nullable TraceFile trace;
  private final Supervisor supervisor;
  private final Surveys surveys = new Surveys();
  private final Map<String, Integer> jvmsOnHost = new HashMap<>();
  private final Map<String, Semaphore> doors = new ConcurrentHashMap<>();
  private final Map<Integer, Semaphore> inDoorway = new ConcurrentHashMap<>();
  private final Set<JvmProcess> undrained = ConcurrentHashMap.newKeySet();

  Watch(Starter starter, Sites sites, int jvmsPerHost, @Nullable TraceFile trace) {
    this.starter = starter;
    this.trace = trace;
    supervisor = new Supervisor(starter, sites, jvmsPerHost, this::start);
    supervisor.jvms().forEach(jvm -> jvmsOnHost.merge(jvm.site.name(), 1, Integer::sum));
  }

  Supervisor supervisor() {
    return supervisor;
  }

  /** Starts the founders, the spares and the clock. */
  void begin() {
    supervisor.jvms().forEach(this::start);
    Daemon.start(
        "clock",
        () -> {
          while (true) {
            long millis = supervisor.tickMillis();
            Thread.sleep(millis);
            supervisor.tick(millis);
          }
        });
  }

  private void start(Jvm jvm) {
    Daemon.start("process-" + jvm.index, () -> attend(jvm));
  }

  private void attend(Jvm jvm) throws InterruptedException {
    if (jvm.site.isRemote()) {
      Semaphore door = doors.computeIfAbsent(jvm.site.name(), h -> new Semaphore(LOGINS_AT_ONCE));
      door.acquire();
      inDoorway.put(jvm.index, door);
    }
    try {
      JvmProcess process =
          starter.start(jvm.index, jvm.site, jvmsOnHost.getOrDefault(jvm.site.name(), 1));
      undrained.add(process);
      supervisor.started(jvm, process);
      supervisor.exited(jvm, process.awaitExit());
      process.drain();
      undrained.remove(process);
    } catch (IOException e) {
      supervisor.couldNotStart(jvm, String.valueOf(e.getMessage()));
    } finally {
      leaveDoorway(jvm);
    }
  }

  private void leaveDoorway(Jvm jvm) {
    Semaphore door = inDoorway.remove(jvm.index);
    if (door != null) {
      door.release();
    }
  }

  /** Serves a connection that has passed the handshake, until it closes. */
  void serve(SocketChannel channel) throws IOException {
    try (Line line = Line.over(channel)) {
      if (line.receive(FromJvm.class, FIRST_WORD) instanceof FromJvm.Hello hello) {
        Jvm jvm = supervisor.connected(hello.jvm(), line);
        if (jvm != null) {
          leaveDoorway(jvm);
          listen(jvm, line);
        } else {
          line.send(new ToJvm.Halt());
          line.flush(FIRST_WORD);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void listen(Jvm jvm, Line line) throws InterruptedException {
    try {
      while (true) {
        FromJvm message = line.receive(FromJvm.class, Line.FOREVER);
        if (message instanceof FromJvm.Trace batch) {
          record(jvm, batch.events());
        } else if (message instanceof FromJvm.Reports reports) {
          surveys.answered(jvm.index, reports);
        } else {
          supervisor.heard(jvm, message);
        }
      }
    } catch (IOException closed) {
      JvmProcess killed = supervisor.hangingUp(jvm);
      if (killed != null) {
        killed.awaitExit(FOR_STATUS).ifPresent(status -> supervisor.exited(jvm, status));
      }
    } finally {
      supervisor.hungUp(jvm);
    }
  }

  private void record(Jvm jvm, List<TraceEvent> events) {
    if (trace != null) {
      long aheadNanos;
      synchronized (supervisor) {
        // JVMs on one host read the same clock.
        aheadNanos = jvm.site.isRemote() ? jvm.pulse.aheadNanos() : 0;
      }
      trace.add(events, jvm.site.name(), aheadNanos);
    }
  }

  Snapshot snapshot() {
    return surveys.take(supervisor);
  }

  /** Waits until all that the JVMs printed has been copied. */
  void drain() throws InterruptedException {
    for (JvmProcess process : undrained) {
      process.drain();
    }
  }
}
