package io.muster.testkit;

import io.muster.JobFailedException;
import io.muster.Program;
import io.muster.Task;
import io.muster.runtime.facade.RankFacade;
import io.muster.runtime.run.LocalRank;
import io.muster.runtime.settings.Setting;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Starts runs and calls on the kit's nodes, and turns how they end into one outcome. */
final class KitRuns {
  private static final long SLICE_MILLIS = 100;
  private static final long STATUS_SECONDS = 5;

  private final Nodes nodes;
  private final FaultSchedule schedule;
  private final Duration timeout;

  private record Thrown(int index, Throwable cause) {}

  KitRuns(Nodes nodes, FaultSchedule schedule, Duration timeout) {
    this.nodes = nodes;
    this.schedule = schedule;
    this.timeout = timeout;
  }

  /** One at a time, since every JVM must open its runs in the same order. */
  synchronized void run(Program program) {
    Queue<Thrown> thrown = new ConcurrentLinkedQueue<>();
    Program watched =
        rank -> {
          try {
            program.run(rank);
          } catch (Exception | Error e) {
            LocalRank local = ((RankFacade) rank).rankRun().localRank();
            if (!local.hasCrashed()) {
              thrown.add(new Thrown(local.incarnation().jvm(), e));
            }
            throw e;
          }
        };
    Map<KitNode, CompletableFuture<Void>> runs = new LinkedHashMap<>();
    for (KitNode node : live()) {
      runs.put(
          node,
          CompletableFuture.runAsync(() -> node.job().run(watched), KitThreads.oneEach("run")));
    }
    await(
        CompletableFuture.allOf(
            runs.entrySet().stream()
                .map(run -> CompletableFuture.anyOf(run.getValue(), run.getKey().dead))
                .toArray(CompletableFuture<?>[]::new)));

    // The JVMs that are still in the job agree on how the run has ended, so the dead ones are
    // ignored.
    Map<KitNode, CompletableFuture<Void>> ended = new LinkedHashMap<>(runs);
    ended.keySet().removeIf(node -> node.dead.isDone());
    if (ended.values().stream().anyMatch(run -> !run.isCompletedExceptionally())) {
      return;
    }
    KitNode witness =
        ended.keySet().stream()
            .min(Comparator.comparing(node -> !node.isLive()))
            .orElseThrow(() -> new JobFailedException("every JVM has died", null));
    Throwable first =
        thrown.stream()
            .filter(each -> nodes.live().stream().anyMatch(node -> node.index == each.index()))
            .map(Thrown::cause)
            .findFirst()
            .orElse(null);
    join(Objects.requireNonNull(ended.get(witness)), first);
  }

  <T> List<T> call(Task<T> task) {
    KitNode caller = live().stream().min(Comparator.comparingInt(this::risk)).orElseThrow();
    CompletableFuture<List<T>> results =
        CompletableFuture.supplyAsync(() -> caller.job().call(task), KitThreads.oneEach("call"));
    await(CompletableFuture.anyOf(results, caller.dead));
    if (caller.dead.isDone() && (!results.isDone() || results.isCompletedExceptionally())) {
      throw new JobFailedException("JVM " + caller.jvm + ", which made the call, has died", null);
    }
    return join(results, null);
  }

  /**
   * Rates how likely the faults are to put a JVM out of the job. A call's results go to its caller
   * alone, so the kit calls from the JVM with the lowest risk.
   */
  private int risk(KitNode node) {
    int unreachable = (int) nodes.live().stream().filter(node.network()::isCutFrom).count();
    return node.isPaused()
        ? Integer.MAX_VALUE
        : 2 * unreachable + (schedule.threatens(node.jvm) ? 1 : 0);
  }

  private List<KitNode> live() {
    nodes.checkOpen();
    List<KitNode> live = nodes.live();
    if (live.isEmpty()) {
      throw new IllegalStateException("no JVM is left in the job");
    }
    return live;
  }

  /** Throws a rank's failed assertion as it is: the very one if it is known, or else its copy. */
  private static <T> T join(CompletableFuture<T> ended, @Nullable Throwable firstThrown) {
    try {
      return ended.join();
    } catch (CompletionException e) {
      Throwable failure = Objects.requireNonNull(e.getCause());
      if (firstThrown instanceof AssertionError assertion) {
        assertion.addSuppressed(new JobFailedException(String.valueOf(failure.getMessage()), null));
        throw assertion;
      } else if (failure.getCause() instanceof AssertionError assertion) {
        assertion.addSuppressed(new JobFailedException(String.valueOf(failure.getMessage()), null));
        throw assertion;
      }
      throw failure instanceof RuntimeException unchecked ? unchecked : e;
    }
  }

  /** Counts the time in slices, so that a stop at a breakpoint costs only one of them. */
  private void await(CompletableFuture<?> end) {
    for (long waited = 0; waited < timeout.toMillis(); waited += SLICE_MILLIS) {
      try {
        end.get(SLICE_MILLIS, TimeUnit.MILLISECONDS);
        return;
      } catch (ExecutionException failed) {
        return;
      } catch (TimeoutException expected) {
        // The next slice follows.
      } catch (InterruptedException e) {
        AssertionError hang = hang("the test was interrupted");
        Thread.currentThread().interrupt();
        throw hang;
      }
    }
    throw hang("it has not ended within the kit's timeout of " + Setting.describe(timeout));
  }

  /** Kills the job, so that the kit can close without waiting for it. */
  private AssertionError hang(String why) {
    String status =
        nodes.live().stream()
            .filter(node -> !node.isPaused())
            .findFirst()
            .map(
                node ->
                    CompletableFuture.supplyAsync(node.job()::status, KitThreads.oneEach("status"))
                        .completeOnTimeout("no JVM answers", STATUS_SECONDS, TimeUnit.SECONDS)
                        .join())
            .orElse("every JVM that is left is paused");
    nodes.killAll();
    return new AssertionError("the job hangs: " + why + "\n" + status);
  }
}
