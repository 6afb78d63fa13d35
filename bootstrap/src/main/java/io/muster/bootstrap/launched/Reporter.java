package io.muster.bootstrap.launched;

import io.muster.JobFailedException;
import io.muster.RankFailedException;
import io.muster.RevokedException;
import io.muster.actors.spec.LauncherPort;
import io.muster.bootstrap.control.ControlConnection;
import io.muster.bootstrap.control.FromJvm;
import io.muster.bootstrap.control.ToJvm;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Passes what the node has to say on to the launcher. Thread-safe. */
final class Reporter implements LauncherPort {
  private static final int MAX_TEXT_CHARS = 64 << 10;

  private final ControlConnection line;
  private final Runnable halt;
  private final List<String> command;

  /** One for each {@code spawn} or {@code repair} that a rank of this JVM is waiting in. */
  private final Map<String, CompletableFuture<List<Placement>>> requests =
      new ConcurrentHashMap<>();

  private volatile CompletableFuture<List<Integer>> newcomers = new CompletableFuture<>();

  Reporter(ControlConnection line, List<String> command, Runnable halt) {
    this.command = command;
    this.line = line;
    this.halt = halt;
  }

  @Override
  public CompletableFuture<List<Placement>> launch(
      String requestId, List<Integer> ids, byte[] pendingGroup, List<Integer> deadJvms) {
    CompletableFuture<List<Placement>> answer =
        requests.computeIfAbsent(requestId, id -> new CompletableFuture<>());
    line.send(new FromJvm.Spawn(requestId, ids, pendingGroup, deadJvms));
    return answer;
  }

  @Override
  public CompletableFuture<List<Integer>> listNewcomers(List<Integer> deadJvms) {
    CompletableFuture<List<Integer>> answer = new CompletableFuture<>();
    newcomers = answer;
    line.send(new FromJvm.ListNewcomers(deadJvms));
    return answer;
  }

  void answered(ToJvm.Newcomers listed) {
    newcomers.complete(listed.jvms());
  }

  @Override
  public boolean release() {
    line.send(new FromJvm.Released());
    return true;
  }

  void answered(ToJvm.Placed placed) {
    CompletableFuture<List<Placement>> answer = requests.remove(placed.requestId());
    if (answer != null && placed.refusal().isEmpty()) {
      answer.complete(placed.placements());
    } else if (answer != null) {
      answer.completeExceptionally(new JobFailedException(placed.refusal()));
    }
  }

  @Override
  public void silent(Set<Integer> jvms) {
    line.send(new FromJvm.Silent(List.copyOf(jvms)));
  }

  @Override
  public void threw(int rankId, Throwable cause) {
    Throwable core = cause instanceof JobFailedException ? cause.getCause() : cause;
    boolean consequence = core instanceof RankFailedException || core instanceof RevokedException;
    try {
      line.send(new FromJvm.Threw(rankId, consequence, isOutOfHeap(cause), stackTrace(cause)));
    } catch (OutOfMemoryError e) {
      FullHeap.haltIfCauseOf(e);
      throw e;
    }
  }

  private static boolean isOutOfHeap(Throwable thrown) {
    try {
      return FullHeap.isCauseOf(thrown);
    } catch (RuntimeException | StackOverflowError fromItsOwnMethods) {
      return false;
    }
  }

  @Override
  public void failed(Throwable cause) {
    FullHeap.haltIfCauseOf(cause);
    line.send(new FromJvm.Failed(stackTrace(cause)));
  }

  static String stackTrace(Throwable thrown) {
    StringWriter text = new StringWriter();
    try {
      thrown.printStackTrace(new PrintWriter(text));
    } catch (RuntimeException | StackOverflowError e) {
      return thrown.getClass().getName() + ", which cannot be printed";
    }
    return clip(text.toString().stripTrailing());
  }

  /** Shortens a user's text to what a control message may carry. */
  static String clip(String text) {
    return text.length() > MAX_TEXT_CHARS ? text.substring(0, MAX_TEXT_CHARS) + "..." : text;
  }

  @Override
  public void crashed(int rankId) {
    line.send(new FromJvm.Crashed(rankId));
  }

  @Override
  public void halt() {
    crashed(FromJvm.WHOLE_JVM);
    halt.run();
  }

  @Override
  public void handled(int jvm) {
    line.send(new FromJvm.Handled(jvm));
  }

  @Override
  public void warn(String message) {
    line.send(new FromJvm.Warn(clip(message)));
  }

  @Override
  public void dialFailed(String why) {
    line.send(new FromJvm.DialFailed(clip(why)));
  }

  @Override
  public List<String> command() {
    return command;
  }

  @Override
  public void catchesSignals(Duration grace) {
    line.send(new FromJvm.CatchesSignals(grace.toMillis()));
  }

  @Override
  public void signalled(int number) {
    line.send(new FromJvm.Signalled(number));
  }

  @Override
  public void stopped() {
    line.send(new FromJvm.Stopped());
  }
}
