package io.muster.bootstrap.agent;

import io.muster.bootstrap.control.ControlConnection;
import io.muster.bootstrap.control.FromAgent;
import io.muster.bootstrap.control.FromJvm;
import io.muster.bootstrap.control.ToAgent;
import io.muster.bootstrap.control.ToJvm;
import io.muster.bootstrap.process.ChildProcess;
import io.muster.bootstrap.process.ExitStatus;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One JVM as its agent sees it: a process, a control connection (its <em>line</em>) and a {@link
 * Heartbeat}. Thread-safe.
 *
 * <p>It never reports to the launcher while it holds its own lock. The launcher calls this class
 * while it holds the launcher's lock, so the two could deadlock.
 */
final class RankJvm {
  /**
   * A dying process closes its line just before its exit status can be read. The agent waits this
   * long for that status, so that the survivors can be told the cause.
   */
  private static final Duration FOR_STATUS = Duration.ofMillis(2);

  /**
   * How long the pipes must be empty to count as ended, since a child of the JVM may hold them
   * open.
   */
  private static final Duration QUIET = Duration.ofMillis(250);

  private static final Duration DEBUG_PORT_POLL = Duration.ofMillis(100);

  private final int index;
  private final ToJvm.Startup startup;
  private final boolean debugged;
  private final Consumer<FromAgent> launcher;
  private final Heartbeat heartbeat = new Heartbeat();
  private final CountDownLatch reaped = new CountDownLatch(1);
  private @Nullable ChildProcess process;
  private @Nullable ControlConnection line;
  private boolean claimed;
  private boolean killed;
  private boolean begun;
  private boolean left;
  private boolean exiting;

  /** What the launcher was last told. Only the agent's clock reads and writes it. */
  private FromAgent.Late reported;

  /** Starts the JVM's process. */
  interface Starter {
    ChildProcess start() throws IOException;
  }

  RankJvm(ToAgent.Start order, Consumer<FromAgent> launcher) {
    index = order.jvm();
    startup = order.startup();
    debugged = order.debugged();
    this.launcher = launcher;
    reported = new FromAgent.Late(index, false, "");
  }

  /** Starts the process unless it has been killed already, and waits for its end. */
  void run(Starter starter) throws InterruptedException {
    int status = ExitStatus.FAILED;
    try {
      if (!isKilled()) {
        ChildProcess started = starter.start();
        adopt(started);
        launcher.accept(new FromAgent.Started(index, started.handle().pid()));
        if (debugged) {
          announceDebugPort(started);
        }
        status = started.awaitExit();
      }
    } catch (IOException e) {
      String why = String.valueOf(e.getMessage());
      String hint = why.contains("open files") ? "; raise ulimit -n" : "";
      launcher.accept(new FromAgent.Blamed(index, "could not be started (" + why + hint + ")"));
    }
    launcher.accept(new FromAgent.Exited(index, status));
    reaped.countDown();
  }

  /** Waits for the port first, so that whoever reads the announcement can attach at once. */
  private void announceDebugPort(ChildProcess started) throws InterruptedException {
    while (started.awaitExit(DEBUG_PORT_POLL).isEmpty()) {
      if (Activity.isOpenToDebugger(started.handle())) {
        launcher.accept(new FromAgent.AwaitsDebugger(index));
        return;
      }
    }
  }

  private synchronized boolean isKilled() {
    return killed;
  }

  private synchronized void adopt(ChildProcess started) {
    process = started;
    if (killed) {
      started.kill();
    }
  }

  /** Tells whether a caller is the first to say that it is this JVM. */
  synchronized boolean claim() {
    boolean first = !claimed && !killed;
    claimed = true;
    return first;
  }

  synchronized void connect(ControlConnection opened) {
    line = opened;
    opened.send(startup);
  }

  /** Notes a message from the JVM, and passes it on unless it is meant for the agent. */
  void onMessage(FromJvm message) {
    synchronized (this) {
      left |= message instanceof FromJvm.Left;
      exiting |= message instanceof FromJvm.Exiting;
      if (message instanceof FromJvm.Pong) {
        heartbeat.answered();
        return;
      }
    }
    launcher.accept(new FromAgent.Heard(index, message));
  }

  /**
   * The line has closed. A JVM without a line would hear of no death and no end of the job, so it
   * is killed unless it is exiting already.
   */
  void onHangUp() throws InterruptedException {
    ChildProcess markedForKill;
    synchronized (this) {
      markedForKill = exiting ? null : process;
      if (!exiting) {
        kill();
      }
    }
    if (markedForKill != null) {
      markedForKill
          .awaitExit(FOR_STATUS)
          .ifPresent(status -> launcher.accept(new FromAgent.Exited(index, status)));
    }
    launcher.accept(new FromAgent.HungUp(index));
  }

  void tick(long tickMillis, long silenceMillis) {
    Heartbeat.Action action;
    boolean late;
    synchronized (this) {
      ChildProcess running = process;
      if (running == null || line == null || killed || (exiting && left)) {
        return;
      }
      action =
          heartbeat.tick(tickMillis, silenceMillis, () -> Activity.of(running.handle(), debugged));
      late = heartbeat.isLate();
    }
    boolean fatal = action == Heartbeat.Action.KILL_IDLE || action == Heartbeat.Action.KILL_BUSY;
    String explanation = Heartbeat.explain(action, silenceMillis);
    FromAgent.Late report = new FromAgent.Late(index, late, fatal ? "" : explanation);
    if (late != reported.late() || !report.excuse().equals(reported.excuse())) {
      reported = report;
      launcher.accept(report);
    }
    if (action == Heartbeat.Action.PING) {
      send(new ToJvm.Ping());
    } else if (fatal) {
      launcher.accept(new FromAgent.Blamed(index, explanation));
      kill();
    }
  }

  synchronized void send(ToJvm message) {
    begun |= message instanceof ToJvm.Begin;
    if (line != null) {
      line.send(message);
    }
  }

  /**
   * Passes a death on. A JVM that has not begun is skipped, since the launcher tells it of all
   * earlier deaths when it begins.
   */
  synchronized void notifyOf(ToJvm.Dead death) {
    if (begun && !left) {
      send(death);
    }
  }

  /** Asks the JVM to exit by way of its shutdown hooks, if it can be asked. */
  synchronized void stop() {
    if (line == null) {
      kill();
    } else {
      send(new ToJvm.Stop());
    }
  }

  synchronized void kill() {
    killed = true;
    if (process != null) {
      process.kill();
    }
  }

  synchronized List<ProcessHandle> descendants() {
    return process == null ? List.of() : process.descendants();
  }

  void awaitExit(long deadlineNanos) throws InterruptedException {
    boolean unused = reaped.await(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
  }

  /** Waits until all that the ended JVM printed has been copied. */
  void drain() throws InterruptedException {
    ChildProcess ended;
    synchronized (this) {
      ended = process;
    }
    if (ended != null) {
      ended.drain(QUIET);
    }
  }
}
