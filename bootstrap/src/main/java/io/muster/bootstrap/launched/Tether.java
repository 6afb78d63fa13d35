package io.muster.bootstrap.launched;

import io.muster.JobFailedException;
import io.muster.actors.link.SharedMemoryFile;
import io.muster.actors.node.Node;
import io.muster.actors.node.Overseer;
import io.muster.bootstrap.control.Daemon;
import io.muster.bootstrap.control.FromJvm;
import io.muster.bootstrap.control.Line;
import io.muster.bootstrap.control.ToJvm;
import io.muster.bootstrap.process.ExitStatus;
import io.muster.runtime.recovery.Spawner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * Ties this JVM's life to its host's agent: it carries out what the agent says, in order, and halts
 * the JVM when the line closes or its lease runs out. The launcher counts on that lease when it
 * declares a JVM dead that it cannot reach. Thread-safe.
 */
final class Tether {
  /** How long a live agent may take to read or to answer. */
  static final Duration PATIENCE = Duration.ofSeconds(30);

  private static final int TERMINATED = 143;

  private final Line line;
  private final ToJvm.Brief brief;
  private final Reporter reporter;
  private final CompletableFuture<Boolean> begun = new CompletableFuture<>();
  private final CompletableFuture<Spawner.Assignment> assignment = new CompletableFuture<>();
  private volatile @Nullable Node node;
  private volatile @Nullable Path sharedMemoryDir;
  private volatile boolean left;
  private volatile boolean letGo;

  private Tether(Line line, ToJvm.Brief brief) {
    this.line = line;
    this.brief = brief;
    reporter = new Reporter(line, () -> halt(ExitStatus.KILLED));
  }

  static Tether hold(Line line, ToJvm.Brief brief, Runnable atExit) {
    Tether tether = new Tether(line, brief);
    Daemon.start("tether", tether::listen);
    Runnable exit =
        () -> {
          atExit.run();
          tether.exiting();
        };
    Runtime.getRuntime().addShutdownHook(new Thread(exit, "muster-exit"));
    return tether;
  }

  /** While ranks may still run, the lease must hold through the program's own shutdown hooks. */
  private void exiting() {
    line.send(new FromJvm.Exiting());
    if (node == null || left) {
      letGo();
    } else {
      line.flush(PATIENCE);
    }
  }

  /** Tells the launcher that this JVM has withdrawn in order. */
  void leave() {
    line.send(new FromJvm.Left());
    line.flush(PATIENCE);
    left = true;
  }

  Overseer overseer() {
    return reporter;
  }

  /** Returns once the node has begun. The launcher ends the JVM if the job does not form. */
  void enrol(Node started, FromJvm.Enrol enrol) {
    node = started;
    sharedMemoryDir = Path.of(enrol.sharedMemoryDir());
    line.send(enrol);
    try {
      begun.join();
    } catch (CompletionException e) {
      started.close();
      throw new JobFailedException("this JVM could not begin: " + e.getCause(), e.getCause());
    }
  }

  boolean isAssigned() {
    return assignment.isDone();
  }

  Spawner.Assignment awaitAssignment() {
    return assignment.join();
  }

  private void listen() {
    ToJvm.Lease lease = null;
    try {
      while (true) {
        ToJvm message =
            lease == null
                ? line.receive(ToJvm.class, Line.FOREVER)
                : line.receiveBy(ToJvm.class, lease.expiryNanos());
        if (message instanceof ToJvm.Lease renewed) {
          lease = renewed;
        } else {
          obey(message);
        }
      }
    } catch (IOException e) {
      if (!letGo) {
        orphaned();
      }
    } catch (RuntimeException | Error e) {
      // Nobody would hear the agent any more, so this JVM cannot go on.
      try {
        reporter.threw(FromJvm.WHOLE_JVM, e);
      } finally {
        halt(1);
      }
    }
  }

  private void obey(ToJvm message) {
    Node enrolled = node;
    if (message instanceof ToJvm.Ping) {
      line.send(new FromJvm.Pong());
    } else if (message instanceof ToJvm.Stop) {
      Daemon.start("stop", () -> System.exit(TERMINATED));
    } else if (message instanceof ToJvm.Assign assign) {
      assignment.complete(assign.assignment());
    } else if (message instanceof ToJvm.Placed placed) {
      reporter.answered(placed);
    } else if (enrolled != null) {
      inform(enrolled, message);
    }
  }

  private void inform(Node enrolled, ToJvm message) {
    if (message instanceof ToJvm.Dead dead) {
      enrolled.provenDead(dead.jvm(), dead.cause());
    } else if (message instanceof ToJvm.Withdrawn withdrawn) {
      enrolled.withdrawn(withdrawn.jvm());
    } else if (message instanceof ToJvm.Admit admit) {
      enrolled.admit(admit.joiner());
    } else if (message instanceof ToJvm.Survey survey) {
      // A report takes the runtime's lock, which must not hold up the pings.
      Daemon.start("survey", () -> line.send(new FromJvm.Reports(survey.id(), enrolled.report())));
    } else if (message instanceof ToJvm.Begin begin) {
      try {
        enrolled.begin(begin.founders());
        begun.complete(true);
      } catch (RuntimeException e) {
        begun.completeExceptionally(e);
      }
    }
  }

  private void orphaned() {
    try {
      sweep();
      if (!brief.listing().isEmpty()) {
        Files.deleteIfExists(Path.of(brief.listing()));
      }
    } catch (IOException expected) {
      // `muster status` drops the listing of a launcher that is gone.
    } finally {
      Runtime.getRuntime().halt(ExitStatus.KILLED);
    }
  }

  private void sweep() {
    Path dir = sharedMemoryDir;
    if (dir != null) {
      SharedMemoryFile.sweep(dir, brief.jobId());
    }
  }

  /** Ends the JVM without running any hook. */
  void halt(int status) {
    try {
      letGo();
    } finally {
      Runtime.getRuntime().halt(status);
    }
  }

  /** An exiting JVM waits 300 ms for any thread that is blocked on a socket, so none may be. */
  private void letGo() {
    boolean interrupted = Thread.interrupted();
    line.flush(PATIENCE);
    letGo = true;
    line.close();
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
