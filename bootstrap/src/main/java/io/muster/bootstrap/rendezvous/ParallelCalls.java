package io.muster.bootstrap.rendezvous;

import io.muster.bootstrap.control.JoinMessage;
import io.muster.bootstrap.rendezvous.Discovery.Reply;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * Asks many JVMs at once, with at most one call under way to each, so that one that is silent holds
 * up no other. One thread may use it.
 */
final class ParallelCalls implements AutoCloseable {
  private final JoinPort port;
  private final ExecutorService threads = Executors.newCachedThreadPool(ParallelCalls::newThread);
  private final Map<String, CompletableFuture<Reply>> calls = new HashMap<>();

  ParallelCalls(JoinPort port) {
    this.port = port;
  }

  private static Thread newThread(Runnable body) {
    Thread thread = new Thread(null, body, "muster-seed-call", 0, false);
    thread.setDaemon(true);
    return thread;
  }

  /** Returns the replies that have come by the limit, or by the time that a member has answered. */
  Map<String, Reply> ask(Set<String> targets, JoinMessage request, Duration limit)
      throws InterruptedException {
    calls.values().removeIf(CompletableFuture::isDone);
    Map<String, Reply> replies = new TreeMap<>();
    BlockingQueue<Map.Entry<String, Reply>> arrivals = new LinkedBlockingQueue<>();
    for (String target : targets) {
      replies.put(target, new Discovery.Unknown("does not answer"));
      var unused =
          calls
              .computeIfAbsent(
                  target,
                  key -> CompletableFuture.supplyAsync(() -> port.ask(target, request), threads))
              .thenAccept(reply -> arrivals.add(Map.entry(target, reply)));
    }
    long deadline = System.nanoTime() + limit.toNanos();
    for (int left = targets.size(); left > 0; left--) {
      Map.Entry<String, Reply> next =
          arrivals.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
      if (next == null) {
        break;
      }
      replies.put(next.getKey(), next.getValue());
      if (next.getValue() instanceof Discovery.Heard heard
          && heard.message() instanceof JoinMessage.InJob) {
        break;
      }
    }
    return replies;
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
