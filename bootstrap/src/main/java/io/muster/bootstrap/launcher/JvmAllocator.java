package io.muster.bootstrap.launcher;

import io.muster.bootstrap.control.FromJvm;
import io.muster.bootstrap.control.ToJvm;
import io.muster.runtime.recovery.Spawner;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Finds JVMs for {@code spawn} and {@code repair}: a spare if there is one, or else a new JVM on
 * the host with the most room. Guarded by the {@link Supervisor}'s lock.
 */
final class JvmAllocator {
  /** Survivors repeat a request within one recovery, so few answers need to be remembered. */
  private static final int REMEMBERED = 1024;

  private static final int MAX_JVMS_EVER = 100_000;

  private final JvmTable jvmTable;
  private final List<AgentProxy> agents;
  private final int jvmsPerHost;
  private final Consumer<Jvm> start;

  private final Map<String, ToJvm.Placed> answers = new LinkedHashMap<>();
  private int nextId;
  private int sparesOwed;

  JvmAllocator(
      JvmTable jvmTable,
      List<AgentProxy> agents,
      JobSpec plan,
      int jvmsPerHost,
      Consumer<Jvm> start) {
    this.jvmTable = jvmTable;
    this.agents = agents;
    this.jvmsPerHost = jvmsPerHost;
    this.start = start;
    nextId = plan.hosts().size();
    sparesOwed = plan.spares();
  }

  /** Answers a request; only its first copy has any effect. */
  ToJvm.Placed place(FromJvm.Spawn request) {
    ToJvm.Placed answer = answers.get(request.requestId());
    if (answer == null) {
      answer = allocate(request);
      answers.put(request.requestId(), answer);
      if (answers.size() > REMEMBERED) {
        answers.remove(answers.keySet().iterator().next());
      }
    }
    return answer;
  }

  ToJvm.Newcomers listNewcomers(FromJvm.ListNewcomers request) {
    noteDeaths(request.deadJvms());
    return new ToJvm.Newcomers(
        standing()
            .filter(jvm -> jvm.assignment != null && !jvm.released)
            .map(jvm -> jvm.index)
            .toList());
  }

  private void noteDeaths(List<Integer> deadJvms) {
    for (int index : deadJvms) {
      Jvm dead = jvmTable.find(index);
      if (dead != null) {
        dead.seenDeadByPeer = true;
      }
    }
  }

  private ToJvm.Placed allocate(FromJvm.Spawn request) {
    noteDeaths(request.deadJvms());
    List<Jvm> spares =
        standing()
            .filter(jvm -> jvm.isSpare() && jvm.cause == null && jvm.isResponsive())
            .sorted(Comparator.comparing(jvm -> jvm.contact == null))
            .limit(request.ids().size())
            .toList();
    if (request.ids().size() - spares.size() > room()) {
      return new ToJvm.Placed(
          request.requestId(),
          List.of(),
          "the job's hosts have no room for %s more JVMs; spawn fewer ranks"
              .formatted(request.ids().size()));
    }
    List<Jvm> chosen = new ArrayList<>();
    List<Spawner.Placement> placements = new ArrayList<>();
    for (int wanted : request.ids()) {
      Jvm jvm = chosen.size() < spares.size() ? spares.get(chosen.size()) : add();
      int id = wanted == Spawner.FRESH_ID ? nextId++ : wanted;
      jvm.rankIds = List.of(id);
      chosen.add(jvm);
      placements.add(new Spawner.Placement(jvm.index, id));
    }
    sparesOwed += spares.size();
    Spawner.Assignment assignment = new Spawner.Assignment(placements, request.pendingGroup());
    for (Jvm jvm : chosen) {
      jvm.assignment = assignment;
      if (jvm.contact != null) {
        jvm.send(new ToJvm.Assign(assignment));
      }
    }
    chosen.subList(spares.size(), chosen.size()).forEach(start);
    return new ToJvm.Placed(request.requestId(), placements, "");
  }

  boolean owesSpares() {
    return sparesOwed > 0;
  }

  /** Adds the spares that the job lacks, for the caller to start. */
  List<Jvm> replenishSpares() {
    List<Jvm> added = new ArrayList<>();
    for (; sparesOwed > 0 && room() > 0; sparesOwed--) {
      added.add(add());
    }
    return added;
  }

  /**
   * Notes that a spare needs replacing. A spare that died before it called Muster is not replaced,
   * since each replacement might die in the same way.
   */
  void spareDied(Jvm spare) {
    sparesOwed += spare.contact == null ? 0 : 1;
  }

  private Stream<AgentProxy> usable() {
    return agents.stream().filter(agent -> !agent.retired);
  }

  private long room() {
    long free = usable().mapToLong(agent -> jvmsPerHost - on(agent).size()).sum();
    return Math.min(free, MAX_JVMS_EVER - jvmTable.all().size());
  }

  private Jvm add() {
    return jvmTable.add(
        usable().min(Comparator.comparingDouble(this::load)).orElseThrow(), List.of());
  }

  private double load(AgentProxy agent) {
    List<Jvm> there = on(agent);
    int ranks = there.stream().mapToInt(jvm -> Math.max(1, jvm.rankIds.size())).sum();
    return there.size() >= jvmsPerHost
        ? Double.MAX_VALUE
        : (ranks + 1.0) / agent.readyHost.host().slots();
  }

  private List<Jvm> on(AgentProxy agent) {
    return standing().filter(jvm -> jvm.agent == agent).toList();
  }

  /**
   * Returns the live JVMs, without those that a peer has reported dead. A peer can see a kill
   * before the launcher does, and the dead JVM's place can be used at once.
   */
  private Stream<Jvm> standing() {
    return jvmTable.live().stream().filter(jvm -> !jvm.seenDeadByPeer);
  }
}
