package io.muster.actors.node;

import io.muster.Counters;
import io.muster.Job;
import io.muster.Program;
import io.muster.Task;
import io.muster.actors.threads.UserThreads;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Job} that outlives its nodes. When its node has failed and freed its ports, a thread
 * joins with a new one, and tries until it succeeds or the job is closed. Meanwhile the calls go to
 * the old node, which refuses them. Thread-safe.
 */
public final class RejoiningJob implements Job {
  private static final Duration BETWEEN_ATTEMPTS = Duration.ofSeconds(1);

  private final Supplier<Node> join;
  private final ClassLoader loader;
  private final MemberFeed feed;
  private volatile Life life;
  private boolean closed;
  private @Nullable Thread joiner;

  /** {@code before} has the totals of all earlier nodes. */
  private record Life(Node node, @Nullable Counters before) {}

  private RejoiningJob(Node first, Supplier<Node> join, ClassLoader loader) {
    this.join = join;
    this.loader = loader;
    life = new Life(first, null);
    feed = new MemberFeed(UserThreads.forCallbacks(loader), Warnings::log);
  }

  /** {@code join} waits until it has a new node in the job, or throws. An interrupt ends it. */
  public static Job of(Node first, Supplier<Node> join, ClassLoader loader) {
    RejoiningJob job = new RejoiningJob(first, join, loader);
    job.follow(first);
    return job;
  }

  /** A node's last list is empty, so the lists of two nodes never mix. */
  private void follow(Node node) {
    var unused =
        node.job()
            .onChange(
                members -> {
                  feed.update(members);
                  if (members.isEmpty()) {
                    onEnd(node);
                  }
                });
  }

  private synchronized void onEnd(Node node) {
    if (!closed && node.hasFailed()) {
      joiner = new Thread(null, this::rejoin, "muster-rejoin", 0, false);
      joiner.setDaemon(true);
      joiner.setContextClassLoader(loader);
      joiner.start();
    }
  }

  private void rejoin() {
    String reported = "";
    while (!isClosed()) {
      try {
        adopt(join.get());
        return;
      } catch (RuntimeException e) {
        if (!isClosed() && !reported.equals(e.toString())) {
          reported = e.toString();
          Warnings.log("this JVM has not rejoined its job yet, and tries again: " + e);
        }
      }
      try {
        Thread.sleep(BETWEEN_ATTEMPTS.toMillis());
      } catch (InterruptedException closing) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void adopt(Node node) {
    Counters before = counters();
    boolean wanted;
    synchronized (this) {
      wanted = !closed;
      if (wanted) {
        life = new Life(node, before);
        joiner = null;
      }
    }
    if (wanted) {
      follow(node);
    } else {
      node.close();
    }
  }

  private synchronized boolean isClosed() {
    return closed;
  }

  private Job job() {
    return life.node().job();
  }

  @Override
  public void run(Program program) {
    job().run(program);
  }

  @Override
  public <T> List<T> call(Task<T> task) {
    return job().call(task);
  }

  @Override
  public <T> List<T> call(Task<T> task, Duration deadline) {
    return job().call(task, deadline);
  }

  @Override
  public <T> CompletableFuture<List<T>> callAsync(Task<T> task) {
    return job().callAsync(task);
  }

  @Override
  public <T> CompletableFuture<T> callOn(int rankId, Task<T> task) {
    return job().callOn(rankId, task);
  }

  @Override
  public <T> CompletableFuture<List<T>> callOn(Set<Integer> rankIds, Task<T> task) {
    return job().callOn(rankIds, task);
  }

  @Override
  public <T> Map<Integer, CompletableFuture<T>> callEach(Task<T> task) {
    return job().callEach(task);
  }

  @Override
  public List<Member> members() {
    return job().members();
  }

  @Override
  public boolean isRunning() {
    return job().isRunning();
  }

  @Override
  public Subscription onChange(Consumer<List<Member>> listener) {
    return feed.subscribe(Objects.requireNonNull(listener, "listener"));
  }

  @Override
  public String status() {
    return job().status();
  }

  @Override
  public Counters counters() {
    Life now = life;
    Counters own = now.node().job().counters();
    Counters before = now.before();
    return before == null ? own : Totals.of(before, own);
  }

  @Override
  public void close() {
    Thread joining;
    synchronized (this) {
      closed = true;
      joining = joiner;
    }
    job().close();
    if (joining != null) {
      joining.interrupt();
      awaitEnd(joining);
    }
  }

  private static void awaitEnd(Thread thread) {
    try {
      thread.join();
    } catch (InterruptedException e) {
      awaitEnd(thread);
      Thread.currentThread().interrupt();
    }
  }

  /**
   * Adds the earlier nodes' totals to the present node's. A total must never fall, or a metrics
   * system would take the new node's start for a reset.
   */
  private record Totals(
      long messagesSent,
      long messagesReceived,
      long bytesSent,
      long bytesReceived,
      long deaths,
      long recoveries,
      long calls,
      long failedCalls,
      long callNanos,
      long queuedSends,
      long pendingReceives,
      long unreceivedMessages,
      long pendingTasks,
      long activeCalls)
      implements Counters {
    static Totals of(Counters before, Counters now) {
      ToLongFunction<ToLongFunction<Counters>> sum =
          total -> total.applyAsLong(before) + total.applyAsLong(now);
      return new Totals(
          sum.applyAsLong(Counters::messagesSent),
          sum.applyAsLong(Counters::messagesReceived),
          sum.applyAsLong(Counters::bytesSent),
          sum.applyAsLong(Counters::bytesReceived),
          sum.applyAsLong(Counters::deaths),
          sum.applyAsLong(Counters::recoveries),
          sum.applyAsLong(Counters::calls),
          sum.applyAsLong(Counters::failedCalls),
          sum.applyAsLong(Counters::callNanos),
          now.queuedSends(),
          now.pendingReceives(),
          now.unreceivedMessages(),
          now.pendingTasks(),
          now.activeCalls());
    }
  }
}
