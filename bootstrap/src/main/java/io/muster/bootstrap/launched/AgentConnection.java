package io.muster.bootstrap.launched;

import io.muster.JobFailedException;
import io.muster.actors.link.SharedMemoryFile;
import io.muster.actors.node.Node;
import io.muster.actors.spec.LauncherPort;
import io.muster.bootstrap.control.ControlConnection;
import io.muster.bootstrap.control.DaemonThreads;
import io.muster.bootstrap.control.FromJvm;
import io.muster.bootstrap.control.ToJvm;
import io.muster.bootstrap.process.ExitStatus;
import io.muster.runtime.file.UnfinishedFiles;
import io.muster.runtime.recovery.Spawner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * This JVM's end of the line to its host's agent. One thread receives the agent's messages and
 * carries them out in order. That thread halts the JVM when the line closes or the lease expires,
 * so that the JVM cannot outlive its job. The launcher relies on this when it declares a JVM dead
 * that it cannot reach. Thread-safe.
 */
final class AgentConnection {
  /** How long a live agent may take to read or to answer. */
  static final Duration TIMEOUT = Duration.ofSeconds(30);

  /** A little less than the two seconds after which an agent kills a JVM that it has stopped. */
  private static final Duration FOR_WRITES = Duration.ofMillis(1500);

  private static final int TERMINATED = 143;

  private final ControlConnection line;
  private final ToJvm.Startup startup;
  private final Reporter reporter;
  private final CompletableFuture<Boolean> begun = new CompletableFuture<>();
  private final CompletableFuture<Spawner.Assignment> assignment = new CompletableFuture<>();
  private volatile @Nullable Node node;
  private volatile @Nullable Path sharedMemoryDir;
  private volatile boolean left;
  private volatile boolean exiting;
  private volatile boolean letGo;

  private AgentConnection(ControlConnection line, ToJvm.Startup startup, String mainClass) {
    List<String> command = new ArrayList<>(startup.arguments());
    command.add(0, mainClass);
    this.line = line;
    this.startup = startup;
    reporter = new Reporter(line, command, () -> halt(ExitStatus.KILLED));
  }

  static AgentConnection hold(
      ControlConnection line, ToJvm.Startup startup, String mainClass, Runnable atExit) {
    AgentConnection agentConnection = new AgentConnection(line, startup, mainClass);
    DaemonThreads.start("agent", agentConnection::listen);
    Runnable exit =
        () -> {
          UnfinishedFiles.onExit();
          atExit.run();
          agentConnection.exiting();
        };
    Runtime.getRuntime().addShutdownHook(new Thread(exit, "muster-exit"));
    return agentConnection;
  }

  /**
   * Runs in a shutdown hook. If ranks may still be running, the line stays open, so that the lease
   * is still enforced while the program's own hooks run.
   */
  private void exiting() {
    line.send(new FromJvm.Exiting());
    exiting = true;
    if (node == null || left) {
      letGo();
    } else {
      line.flush(TIMEOUT);
    }
  }

  /** Tells the launcher that this JVM has withdrawn in order. */
  void leave() {
    line.send(new FromJvm.Left());
    line.flush(TIMEOUT);
    left = true;
    if (exiting) {
      letGo();
    }
  }

  LauncherPort launcherPort() {
    return reporter;
  }

  /** Returns once the node has begun. The launcher ends the JVM if the job does not form. */
  void register(Node started, FromJvm.Register register) {
    node = started;
    sharedMemoryDir = Path.of(register.sharedMemoryDir());
    line.send(register);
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
                ? line.receive(ToJvm.class, ControlConnection.FOREVER)
                : line.receiveBy(ToJvm.class, lease.expiryNanos());
        if (message instanceof ToJvm.Lease renewed) {
          lease = renewed;
        } else {
          execute(message);
        }
      }
    } catch (IOException e) {
      if (!letGo) {
        orphaned(lease);
      }
    } catch (RuntimeException | Error e) {
      // Nobody would hear the agent any more, so this JVM cannot go on.
      try {
        reporter.failed(e);
      } finally {
        halt(1);
      }
    }
  }

  private void execute(ToJvm message) {
    Node registered = node;
    if (message instanceof ToJvm.Ping) {
      line.send(new FromJvm.Pong());
    } else if (message instanceof ToJvm.Stop) {
      DaemonThreads.start("stop", () -> System.exit(TERMINATED));
      DaemonThreads.start("abandon", AgentConnection::abandonWrites);
    } else if (message instanceof ToJvm.Assign assign) {
      assignment.complete(assign.assignment());
    } else if (message instanceof ToJvm.Placed placed) {
      reporter.answered(placed);
    } else if (message instanceof ToJvm.Newcomers listed) {
      reporter.answered(listed);
    } else if (message instanceof ToJvm.Query query) {
      // A report takes the runtime's lock, which must not hold up the pings.
      DaemonThreads.start("survey", () -> answer(query, registered));
    } else if (registered != null) {
      inform(registered, message);
    }
  }

  private void answer(ToJvm.Query query, @Nullable Node registered) {
    line.send(Inspection.answer(query));
    line.send(
        new FromJvm.Reports(query.id(), registered == null ? List.of() : registered.report()));
  }

  /**
   * Deletes unfinished shared files early. A normal exit deletes them after the shutdown hooks, but
   * the agent may kill this JVM before those hooks end.
   */
  private static void abandonWrites() throws InterruptedException {
    Thread.sleep(FOR_WRITES.toMillis());
    UnfinishedFiles.abandon();
  }

  private void inform(Node registered, ToJvm message) {
    if (message instanceof ToJvm.Dead dead) {
      registered.provenDead(dead.jvm(), dead.cause());
    } else if (message instanceof ToJvm.Withdrawn withdrawn) {
      registered.withdrawn(withdrawn.jvm());
    } else if (message instanceof ToJvm.SaveAndStop) {
      registered.requestStop();
    } else if (message instanceof ToJvm.Admit admit) {
      registered.admit(admit.joiner());

    } else if (message instanceof ToJvm.Begin begin) {
      try {
        registered.begin(begin.founders());
        begun.complete(true);
      } catch (RuntimeException e) {
        begun.completeExceptionally(e);
      }
    }
  }

  private void orphaned(ToJvm.@Nullable Lease lease) {
    try {
      sweep();
      // A shared file system may hang, and this JVM must not outlive its lease.
      long leftNanos = lease == null ? Long.MAX_VALUE : lease.expiryNanos() - System.nanoTime();
      TimeUnit.NANOSECONDS.timedJoin(
          DaemonThreads.start("abandon", UnfinishedFiles::abandon),
          Math.min(leftNanos, FOR_WRITES.toNanos()));
      if (!startup.listing().isEmpty()) {
        Files.deleteIfExists(Path.of(startup.listing()));
      }
    } catch (IOException | InterruptedException expected) {
      // `muster status` drops the listing of a launcher that is gone.
    } finally {
      Runtime.getRuntime().halt(ExitStatus.KILLED);
    }
  }

  private void sweep() {
    Path dir = sharedMemoryDir;
    if (dir != null) {
      SharedMemoryFile.sweep(dir, startup.jobId());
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

  /**
   * Closes the line on purpose, so that the receiving thread ends without halting the JVM. An
   * exiting JVM would wait 300 ms for a thread that is blocked on a socket.
   */
  private void letGo() {
    boolean interrupted = Thread.interrupted();
    line.flush(TIMEOUT);
    letGo = true;
    line.close();
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
