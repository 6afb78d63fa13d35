package io.muster.test.simulation;

import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.group.Member;
import io.muster.runtime.group.RunId;
import io.muster.runtime.recovery.Vote.Intent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Makes up the program as it goes: the first member to reach a round draws it for all. */
final class Workloads {
  private final SimulatedJob job;
  private final Map<String, Round> rounds = new HashMap<>();
  private final Map<RunId, Integer> drawn = new HashMap<>();
  private final int roundsPerRun;

  enum Kind {
    EXCHANGE,
    WILDCARD_EXCHANGE,
    BARRIER,
    ALL_REDUCE,
    BROADCAST,
    SPARSE,
    GENERATIONS,
    TASK,
    FARM,
    REVOKE
  }

  /** {@code peer} is a root or a distance, and {@code length} counts elements. */
  record Exercise(String name, Kind kind, int serial, int peer, int length) {}

  /**
   * Exercises, an agreement on how they went, and then a new communicator or none.
   *
   * @param sequel {@code AGREE} to keep this communicator
   * @param remedy replaces {@code AGREE} if anything went wrong
   */
  record Round(String name, List<Exercise> exercises, boolean last, Intent sequel, Intent remedy) {}

  Workloads(SimulatedJob job) {
    this.job = job;
    this.roundsPerRun = 1 + job.random.nextInt(5);
  }

  Round round(RunId run, Endpoint endpoint, int number) {
    Member first = endpoint.name();
    String name = "round %d of communicator %d.%x".formatted(number, first.jvm(), first.endpoint());
    return rounds.computeIfAbsent(name, unused -> draw(run, name, number, endpoint.size()));
  }

  private Round draw(RunId run, String name, int number, int size) {
    List<Exercise> exercises = new ArrayList<>();
    for (int i = job.random.nextInt(4); i > 0; i--) {
      Kind kind = job.pick(List.of(Kind.values()));
      int length = job.pick(List.of(1, 1, 20, 200, 1200));
      exercises.add(
          new Exercise(
              kind + " " + i + " in " + name,
              kind,
              4 * number + i,
              job.random.nextInt(size),
              length));
    }
    List<Intent> sequels =
        List.of(Intent.AGREE, Intent.SHRINK, Intent.SPAWN, Intent.REPAIR, Intent.REPAIR);
    return new Round(
        name,
        exercises,
        drawn.merge(run, 1, Integer::sum) >= roundsPerRun,
        job.pick(sequels),
        job.pick(sequels.subList(1, sequels.size())));
  }
}
