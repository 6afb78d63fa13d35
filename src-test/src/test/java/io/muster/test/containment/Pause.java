package io.muster.test.containment;

import io.muster.Rank;
import io.muster.runtime.event.Driver;
import io.muster.runtime.facade.RankFacade;
import io.muster.test.messages.Threads;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Stops a node from reading and writing its links, as a paused JVM would, by holding its lock. */
final class Pause {
  private final CompletableFuture<Void> begun = new CompletableFuture<>();
  private final CompletableFuture<Void> ended = new CompletableFuture<>();

  /** Pauses this rank's node until {@link #end}, and returns at once. */
  void begin(Rank rank) {
    beginAfter(rank, () -> null);
  }

  /** Makes a call that does not wait, and pauses before the node has read anything more. */
  <T> T beginAfter(Rank rank, Supplier<T> call) {
    Driver driver = ((RankFacade) rank).rankRun().driver();
    CompletableFuture<T> result = new CompletableFuture<>();
    Threads.start(
        () ->
            driver.locked(
                () -> {
                  result.complete(call.get());
                  begun.complete(null);
                  ended.join();
                }));
    awaitBegun();
    return result.join();
  }

  boolean hasBegun() {
    return begun.isDone();
  }

  void awaitBegun() {
    begun.join();
  }

  void end() {
    ended.complete(null);
  }
}
