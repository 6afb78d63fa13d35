package io.muster.runtime.resilient;

import io.muster.Communicator;
import io.muster.RevokedException;
import io.muster.WaitInterruptedException;
import io.muster.runtime.checkpoint.CheckpointHost;
import io.muster.runtime.run.Crash;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * The background work of one rank's latest checkpoint: the copy to its keeper and the write to the
 * disk, each on a thread of its own. The loop's thread starts them, and waits for them before it
 * takes the next checkpoint.
 */
final class Background {
  private final CheckpointHost host;
  private final List<CompletableFuture<@Nullable Throwable>> tasks = new ArrayList<>();

  Background(CheckpointHost host) {
    this.host = host;
  }

  /** A task that fails revokes its communicator, where the other ranks' tasks wait for it. */
  void start(Communicator comm, Runnable task) {
    CompletableFuture<@Nullable Throwable> failure = new CompletableFuture<>();
    tasks.add(failure);
    host.start(
        () -> {
          Throwable thrown = null;
          try {
            task.run();
          } catch (RuntimeException | Error e) {
            thrown = e;
            revokeIfOpen(comm);
          } finally {
            failure.complete(thrown);
          }
        });
  }

  private static void revokeIfOpen(Communicator comm) {
    try {
      comm.revoke();
    } catch (RuntimeException | Crash expected) {
      // The rank has died or left the loop, and the others hear of that.
    }
  }

  /** Waits for the tasks, and throws what one of them threw. */
  void await() {
    Throwable failure = drain();
    if (failure instanceof Error error) {
      throw error;
    } else if (failure != null) {
      throw (RuntimeException) failure;
    }
  }

  /**
   * Waits for the tasks, and returns what one of them threw, preferring any other failure to a
   * {@link RevokedException}.
   */
  @Nullable Throwable drain() {
    Throwable first = null;
    try {
      for (CompletableFuture<@Nullable Throwable> task : tasks) {
        Throwable failure = task.get();
        if (failure != null && (first == null || first instanceof RevokedException)) {
          first = failure;
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return new WaitInterruptedException("interrupted while waiting for a checkpoint", e);
    } catch (ExecutionException e) {
      throw new AssertionError(e);
    }
    tasks.clear();
    return first;
  }
}
