package io.muster.test.simulation;

import io.muster.runtime.recovery.Spawner;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** Starts a JVM for each newcomer. Requests and answers are delayed, and may die with a JVM. */
final class SimulatedLauncher {
  private final SimulatedJob job;
  private final BiConsumer<SimulatedJvm, Spawner.Assignment> assign;
  private final Map<String, List<Spawner.Placement>> answers = new HashMap<>();
  private final List<Integer> newcomers = new ArrayList<>();
  private final Set<Integer> knownDead = new HashSet<>();
  private int nextId;

  SimulatedLauncher(SimulatedJob job, BiConsumer<SimulatedJvm, Spawner.Assignment> assign) {
    this.job = job;
    this.assign = assign;
    this.nextId = job.foundingRanks();
  }

  Spawner lineTo(int index) {
    return new Spawner() {
      @Override
      public CompletableFuture<List<Placement>> launch(
          String requestId, List<Integer> ids, byte[] pendingGroup, List<Integer> deadJvms) {
        SimulatedJvm asker = job.jvm(index);
        job.checker.same("the ids of launch " + requestId, asker, ids);
        job.checker.same(
            "the invitation of launch " + requestId, asker, HexFormat.of().formatHex(pendingGroup));
        return ask(
            asker, () -> answers.computeIfAbsent(requestId, unused -> recruit(ids, pendingGroup)));
      }

      @Override
      public CompletableFuture<List<Integer>> listNewcomers(List<Integer> deadJvms) {
        return ask(job.jvm(index), () -> list(deadJvms));
      }
    };
  }

  private <T> CompletableFuture<T> ask(SimulatedJvm asker, Supplier<T> request) {
    CompletableFuture<T> answer = new CompletableFuture<>();
    job.eventQueue.after(
        job.timing.news(),
        () -> {
          if (asker.isAlive() || (job.random.nextBoolean() && !knownDead.contains(asker.index))) {
            T value = request.get();
            asker.after(job.timing.news(), () -> answer.complete(value));
          }
        });
    return answer;
  }

  /** The launcher has seen some of the other deaths itself. */
  private List<Integer> list(List<Integer> deadJvms) {
    knownDead.addAll(deadJvms);
    newcomers.stream()
        .filter(jvm -> !job.jvm(jvm).isAlive() && job.random.nextBoolean())
        .forEach(knownDead::add);
    return newcomers.stream().filter(jvm -> !knownDead.contains(jvm)).toList();
  }

  private List<Spawner.Placement> recruit(List<Integer> ids, byte[] pendingGroup) {
    List<Spawner.Placement> placements = new ArrayList<>();
    Spawner.Assignment assignment = new Spawner.Assignment(placements, pendingGroup);
    for (int id : ids) {
      SimulatedJvm jvm = job.add(this);
      placements.add(new Spawner.Placement(jvm.index, id == Spawner.FRESH_ID ? nextId++ : id));
      newcomers.add(jvm.index);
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
