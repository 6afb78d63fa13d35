package io.muster.examples.cli;

import io.muster.Rank;
import java.util.HashMap;
import java.util.Map;

/**
 * The deaths that {@code --kill RANK@STEP} asks for.
 *
 * @param stepByRank when each victim dies
 */
public record Kills(Map<Integer, Integer> stepByRank) {
  public static final Kills NONE = new Kills(Map.of());

  /** Takes every {@code --kill}, for a program whose steps count from 0. */
  public static Kills parse(Arguments arguments, int steps) {
    Map<Integer, Integer> stepByRank = new HashMap<>();
    for (String kill : arguments.all("--kill")) {
      String[] parts = kill.split("@", -1);
      if (parts.length != 2) {
        throw new UsageException("--kill cannot be '" + kill + "': expected a form such as 2@10");
      }
      int rank = Arguments.integer("the rank in --kill", parts[0], 0, Integer.MAX_VALUE);
      int step = Arguments.integer("the number after @ in --kill", parts[1], 0, steps - 1);
      if (stepByRank.put(rank, step) != null) {
        throw new UsageException("--kill names rank " + rank + " twice; a rank dies once");
      }
    }
    return new Kills(Map.copyOf(stepByRank));
  }

  /** Refuses victims that a job of this size does not have, or could not do without. */
  public void requireSurvivable(int ranks) {
    for (int victim : stepByRank.keySet()) {
      if (victim >= ranks || ranks == 1) {
        throw new UsageException(
            "--kill of rank %s needs at least %s ranks, and the job has %s; raise -n"
                .formatted(victim, Math.max(2, victim + 1L), ranks));
      }
    }
  }

  /**
   * Ends this rank if its step has come: its whole process if it has one to itself. A replacement
   * runs with the same arguments and passes the same step, so it is spared.
   */
  public void dieIfDue(Rank rank, long step) {
    Integer due = stepByRank.get(rank.id());
    if (due != null && due == step && !rank.isSpawned()) {
      rank.crash();
    }
  }
}
