package io.muster.test.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.bootstrap.control.JoinMessage;
import io.muster.bootstrap.rendezvous.Discovery;
import io.muster.bootstrap.rendezvous.Discovery.Reply;
import io.muster.runtime.control.ControlMessage;
import io.muster.runtime.membership.MembershipMessage;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Replicas that start together, are killed, leave, are partitioned and are always restarted, all as
 * the seed has it. Most faults strike in the midst of an admission.
 */
final class ElasticSimulation {
  private static final long SECOND = 1_000_000_000L;
  private static final long FAULTY_NANOS = 90 * SECOND;
  private static final long END_NANOS = FAULTY_NANOS + 150 * SECOND;

  final EventQueue events = new EventQueue();
  final SplittableRandom random;
  final Set<String> seeds = new TreeSet<>();

  private final EventLog log = new EventLog(events);
  private final List<String> addresses;
  private final Map<String, SimulatedReplica> running = new TreeMap<>();
  private final Map<String, SimulatedReplica> welcomed = new HashMap<>();

  /** What one JVM has sent to another, in order. It waits out a partition, as on a link. */
  private final Map<List<Object>, ArrayDeque<ControlMessage>> links = new LinkedHashMap<>();

  private final long delayNanos;
  private Set<String> apart = Set.of();

  private ElasticSimulation(long seed) {
    random = new SplittableRandom(seed);
    addresses = IntStream.range(0, 2 + random.nextInt(4)).mapToObj(host -> "host" + host).toList();
    seeds.addAll(random.nextInt(3) > 0 ? addresses : addresses.subList(0, 1 + random.nextInt(2)));
    delayNanos = 1_000_000L << random.nextInt(7);
  }

  /** Throws an error that names the seed if any check fails. */
  static EventLog of(long seed) {
    ElasticSimulation simulation = new ElasticSimulation(seed);
    try {
      simulation.run();
    } catch (AssertionError | RuntimeException failure) {
      List<String> story = simulation.log.story();
      throw new AssertionError(
          "seed %d failed: %s%n%s"
              .formatted(
                  seed,
                  failure,
                  String.join("\n", story.subList(Math.max(0, story.size() - 60), story.size()))),
          failure);
    }
    return simulation.log;
  }

  private void run() {
    addresses.forEach(this::restart);
    for (int faults = random.nextInt(5); faults > 0; faults--) {
      events.after(
          random.nextLong(FAULTY_NANOS),
          () -> strike(running.get(addresses.get(random.nextInt(addresses.size())))));
    }
    while (events.step()
        && events.now() < END_NANOS
        && (events.now() < FAULTY_NANOS || !isWhole())) {
      checkOneLiveJob();
    }
    assertThat(isWhole()).as("every replica is in the healed job: %s", running).isTrue();
    assertThat(
            running.get(addresses.get(0)).roster.serving().values().stream().flatMap(List::stream))
        .doesNotHaveDuplicates();
  }

  private boolean isWhole() {
    SimulatedReplica first = running.get(addresses.get(0));
    return running.size() == addresses.size()
        && first.roster.serving().size() == addresses.size()
        && running.values().stream()
            .allMatch(
                each ->
                    each.known
                        && each.roster.serving().equals(first.roster.serving())
                        && each.roster.live().size() == addresses.size());
  }

  private void checkOneLiveJob() {
    for (SimulatedReplica one : running.values()) {
      for (SimulatedReplica other : running.values()) {
        if (one.isMember()
            && other.isMember()
            && (!one.jobId.equals(other.jobId)
                || (one.roster.isGone(other.jvm) && other.roster.isGone(one.jvm)))) {
          throw new AssertionError("%s and %s are in two live jobs".formatted(one, other));
        }
      }
    }
  }

  void onWelcome(SimulatedReplica replica) {
    assertThat(welcomed.put(replica.jobId + "/" + replica.jvm, replica))
        .as("an earlier holder of the index")
        .isNull();
  }

  void onAdmissionStep(SimulatedReplica at) {
    if (random.nextInt(25) == 0) {
      SimulatedReplica victim =
          random.nextBoolean() ? at : running.get(addresses.get(random.nextInt(addresses.size())));
      events.after(delay(), () -> strike(victim));
    }
  }

  private void strike(SimulatedReplica victim) {
    if (victim == null || !victim.alive || events.now() >= FAULTY_NANOS) {
      return;
    }
    int kind = random.nextInt(3);
    // A job with no seed in it cannot be heard of across a partition.
    if (kind == 0 && apart.isEmpty() && seeds.size() == addresses.size()) {
      apart =
          addresses.stream()
              .filter(address -> address.equals(victim.address) || random.nextInt(4) == 0)
              .collect(Collectors.toCollection(TreeSet::new));
      note("partition", apart);
      events.after(
          random.nextLong(45 * SECOND),
          () -> {
            note("healed", apart);
            apart = Set.of();
          });
    } else if (kind == 1 && victim.isMember()) {
      victim.roster.live().forEach(peer -> victim.send(peer, new MembershipMessage.Goodbye()));
      end(victim, "left");
    } else {
      links.forEach(
          (pair, queue) -> {
            while (pair.get(0) == victim && !queue.isEmpty() && random.nextBoolean()) {
              queue.removeLast();
            }
          });
      end(victim, "killed");
    }
  }

  void end(SimulatedReplica replica, String how) {
    if (replica.alive) {
      note(how, replica);
      replica.alive = false;
      running.remove(replica.address);
      restart(replica.address);
    }
  }

  private void restart(String address) {
    events.after(
        random.nextLong(random.nextInt(4) == 0 ? 30 * SECOND : SECOND),
        () -> {
          SimulatedReplica replica = new SimulatedReplica(this, address);
          running.put(address, replica);
          replica.search();
        });
  }

  private long delay() {
    return random.nextLong(delayNanos);
  }

  private boolean areApart(String one, String other) {
    return apart.contains(one) != apart.contains(other);
  }

  boolean hears(SimulatedReplica listener, int jvm) {
    SimulatedReplica peer = welcomed.get(listener.jobId + "/" + jvm);
    return peer != null
        && peer.alive
        && !areApart(listener.address, peer.address)
        && !peer.roster.isGone(listener.jvm);
  }

  /** Gives exactly one reply, as long as the one who asks lives. */
  void ask(SimulatedReplica from, String target, JoinMessage request, Consumer<Reply> onReply) {
    boolean[] replied = {false};
    Consumer<Reply> once =
        reply -> {
          if (from.alive && !replied[0]) {
            replied[0] = true;
            onReply.accept(reply);
          }
        };
    Consumer<Reply> back =
        reply ->
            events.after(
                delay(),
                () -> {
                  if (!areApart(from.address, target)) {
                    once.accept(reply);
                  }
                });
    events.after(
        (request instanceof JoinMessage.Apply ? 10 : 3) * SECOND,
        () -> once.accept(new Discovery.Unknown("is silent")));
    events.after(
        delay(),
        () -> {
          SimulatedReplica there = running.get(target);
          if (areApart(from.address, target)) {
            return;
          } else if (there == null) {
            back.accept(new Discovery.Absent());
          } else {
            there.answer(request, message -> back.accept(new Discovery.Heard(message)));
          }
        });
  }

  void send(SimulatedReplica from, int to, ControlMessage message) {
    ArrayDeque<ControlMessage> link =
        links.computeIfAbsent(List.of(from, to), pair -> new ArrayDeque<>());
    link.add(message);
    if (link.size() == 1) {
      events.after(delay(), () -> deliver(from, to, link));
    }
  }

  private void deliver(SimulatedReplica from, int to, ArrayDeque<ControlMessage> link) {
    SimulatedReplica target = welcomed.get(from.jobId + "/" + to);
    if (link.isEmpty()) {
      return;
    }
    boolean open = target != null && target.isMember() && !areApart(from.address, target.address);
    if (open) {
      ControlMessage message = link.remove();
      if (!link.isEmpty()) {
        events.after(delay(), () -> deliver(from, to, link));
      }
      target.receive(from.jvm, message);
    } else if (from.alive && !from.roster.isGone(to)) {
      events.after(SECOND / 4, () -> deliver(from, to, link));
    }
  }

  void note(String what, Object who) {
    log.note(what, who);
  }
}
