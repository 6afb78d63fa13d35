package io.muster.test.simulation;

import io.muster.runtime.recovery.Spawner;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;

/** Starts a JVM for each newcomer. Requests and answers are delayed, and may die with a JVM. */
final class SimulatedLauncher {
  private final SimulatedJob job;
  private final BiConsumer<SimulatedJvm, Spawner.Assignment> assign;
  private final Map<String, List<Spawner.Placement>> answers = new HashMap<>();
  private int nextId;

  SimulatedLauncher(SimulatedJob job, BiConsumer<SimulatedJvm, Spawner.Assignment> assign) {
    this.job = job;
    this.assign = assign;
    this.nextId = job.foundingRanks();
  }

  Spawner lineTo(int index) {
    return (requestId, ids, pendingGroup, deadJvms) -> {
      SimulatedJvm asker = job.jvm(index);
      job.checker.onLaunchAsked(requestId, asker);
      job.checker.same("the ids of launch " + requestId, asker, ids);
      job.checker.same(
          "the invitation of launch " + requestId, asker, HexFormat.of().formatHex(pendingGroup));
      CompletableFuture<List<Spawner.Placement>> answer = new CompletableFuture<>();
      job.eventQueue.after(
          job.timing.news(),
          () -> {
            if (asker.isAlive() || job.random.nextBoolean()) {
              List<Spawner.Placement> placements =
                  answers.computeIfAbsent(requestId, unused -> recruit(ids, pendingGroup));
              asker.after(job.timing.news(), () -> answer.complete(placements));
            }
          });
      return answer;
    };
  }

  private List<Spawner.Placement> recruit(List<Integer> ids, byte[] pendingGroup) {
    List<Spawner.Placement> placements = new ArrayList<>();
    Spawner.Assignment assignment = new Spawner.Assignment(placements, pendingGroup);
    for (int id : ids) {
      SimulatedJvm jvm = job.add(this);
      placements.add(new Spawner.Placement(jvm.index, id == Spawner.FRESH_ID ? nextId++ : id));
      job.journal.note("JVM launched", jvm);
      jvm.after(
          job.timing.news(),
          () -> {
            job.boot(jvm);
            jvm.after(job.timing.news(), () -> assign.accept(jvm, assignment));
          });
    }
    return placements;
  }
}
