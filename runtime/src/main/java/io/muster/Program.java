package io.muster;

/** The code that every rank of a run executes. */
@FunctionalInterface
public interface Program {
  /**
   * Runs on one rank, on a thread of its own. Muster calls it once on every rank of a run.
   *
   * @throws Exception to fail the run; to its peers this rank then looks dead
   */
  void run(Rank rank) throws Exception;
}
