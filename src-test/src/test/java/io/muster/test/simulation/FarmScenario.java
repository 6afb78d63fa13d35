package io.muster.test.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.RankFailedException;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.event.Joins;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.Result;
import io.muster.runtime.run.RankRun;
import io.muster.runtime.task.Submission;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * One member's farm: a small graph of tasks for whoever is free, while other members run theirs.
 * Each result is computed from the task's name and inputs, so a wrong input shows. Most results are
 * large enough to be kept, and with small queues they push each other out.
 */
final class FarmScenario {
  private static final String PREFIX = "farm task ";
  private static final int TASKS = 6;
  private static final int LARGE_BYTES = Pieces.SMALL_BYTES + 100;

  private final SimulatedThread strand;
  private final Endpoint endpoint;
  private final Workloads.Exercise exercise;
  private final List<Submission<byte[]>> tasks = new ArrayList<>();
  private final List<byte[]> expected = new ArrayList<>();

  FarmScenario(SimulatedThread strand, Endpoint endpoint, Workloads.Exercise exercise) {
    this.strand = strand;
    this.endpoint = endpoint;
    this.exercise = exercise;
  }

  static boolean isFarmTask(Pieces task) {
    return new String(task.toArray(), UTF_8).startsWith(PREFIX);
  }

  static Result run(InvariantChecker checker, Endpoint endpoint, Pieces task, List<Result> inputs) {
    String name = new String(task.toArray(), UTF_8);
    RankRun rank = RankRun.of(endpoint);
    // A rank that has crashed may be running a task still, though nobody hears of it.
    if (checker.isAlive(rank.run().id(), rank.asMember())) {
      checker.onFarmTask(name, rank.run().id(), rank.asMember());
    }
    List<byte[]> values = inputs.stream().map(input -> input.value().toArray()).toList();
    return Result.of(Pieces.of(resultOf(name, values)));
  }

  private static byte[] resultOf(String name, List<byte[]> inputs) {
    int hash = name.hashCode();
    for (byte[] input : inputs) {
      hash = 31 * hash + Arrays.hashCode(input);
    }
    return Arrays.copyOf(("" + hash).getBytes(UTF_8), hash % 4 == 0 ? 12 : LARGE_BYTES);
  }

  void start(Runnable next, Consumer<RuntimeException> onFailure) {
    // As every call does.
    endpoint.check();
    SimulatedJob job = strand.jvm.job;
    for (int i = 0; i < TASKS; i++) {
      String name = PREFIX + i + " of " + exercise.name() + " from " + endpoint.rank();
      int[] inputs = i == 0 ? new int[0] : job.random.ints(job.random.nextInt(3), 0, i).toArray();
      List<Promise<?>> captured = new ArrayList<>();
      Arrays.stream(inputs).forEach(input -> captured.add(tasks.get(input)));
      Pieces task = Pieces.of(name.getBytes(UTF_8));
      tasks.add(
          endpoint.protocols.serving().submissions.create(Submission.NO_RANK, 0, task, captured));
      expected.add(resultOf(name, Arrays.stream(inputs).mapToObj(expected::get).toList()));
      tasks.get(i).start(null);
    }
    int deadBefore = endpoint.failedRanks().size();
    strand.await(
        Joins.all(tasks),
        () -> {
          checkResults();
          if (endpoint.failedRanks().size() > deadBefore) {
            job.journal.note("farm outlived a member", strand);
          }
          next.run();
        },
        failure -> {
          InvariantChecker.check(
              !(failure instanceof RankFailedException death) || death.ranks().size() == 3,
              () -> strand + " gave up on " + exercise.name() + " with " + failure);
          onFailure.accept(failure);
        });
  }

  private void checkResults() {
    for (int i = 0; i < TASKS; i++) {
      InvariantChecker.check(
          Arrays.equals(expected.get(i), tasks.get(i).await()),
          () -> strand + " got a wrong result in " + exercise.name());
    }
  }
}
