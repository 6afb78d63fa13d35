package io.muster.runtime.recovery;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Starts ranks in JVMs of their own. Called under the runtime's lock, so it must not block. */
public interface Spawner {
  /** Stands for "an id that no rank has had" in a request. */
  int FRESH_ID = -1;

  /**
   * Gives each of {@code ids} a new or spare JVM. Every survivor makes the same request; only the
   * first starts anything, and all get the same answer, in the order of {@code ids}. The answer
   * does not wait for the JVMs to start: one that fails to is a death like any other.
   *
   * @param pendingGroup handed to each newcomer unread
   * @param deadJvms those known here to be dead, which the spawner may not know yet
   */
  CompletableFuture<List<Placement>> launch(
      String requestId, List<Integer> ids, byte[] pendingGroup, List<Integer> deadJvms);

  /**
   * Returns the live JVMs that have been given a newcomer. From then on, the requests of {@code
   * deadJvms} start no more. A JVM asks again only once it has been answered.
   */
  CompletableFuture<List<Integer>> listNewcomers(List<Integer> deadJvms);

  /** A newcomer's JVM, whose index no other JVM of the job has had, and its rank id. */
  record Placement(int jvm, int id) {}

  /** What each JVM named in {@code placements} is told. */
  record Assignment(List<Placement> placements, byte[] pendingGroup) {}

  /** Gives back this JVM, whose newcomer is done, and tells whether it may now leave the run. */
  default boolean release() {
    return false;
  }
}
