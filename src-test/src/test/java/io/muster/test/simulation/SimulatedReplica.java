package io.muster.test.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.actors.membership.Electorate;
import io.muster.actors.membership.MajorityRule;
import io.muster.bootstrap.control.JobFingerprint;
import io.muster.bootstrap.control.JoinMessage;
import io.muster.bootstrap.control.JoinMessage.InJob;
import io.muster.bootstrap.rendezvous.Discovery;
import io.muster.bootstrap.rendezvous.Discovery.Reply;
import io.muster.runtime.control.ControlMessage;
import io.muster.runtime.group.Death;
import io.muster.runtime.membership.Admissions;
import io.muster.runtime.membership.MembershipMessage;
import io.muster.runtime.membership.Roster;
import io.muster.runtime.membership.RosterEntry;
import io.muster.runtime.membership.RosterMessage;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * One life of a JVM in an elastic job: the real {@link Discovery}, {@link Admissions}, {@link
 * Roster} and {@link MajorityRule}, with the event queue in place of their sockets and threads. In
 * place of the cluster's gossip, the rule is given what this JVM hears itself.
 */
final class SimulatedReplica implements Admissions.Host {
  private static final long TICK_NANOS = Discovery.CALL_PERIOD.toNanos();
  private static final Duration SILENCE = Duration.ofSeconds(15);
  private static final JobFingerprint TERMS = new JobFingerprint(List.of());

  final String address;
  final Roster roster = new Roster();
  boolean alive = true;
  boolean known;
  String jobId;
  int jvm = -1;

  private final ElasticSimulation world;
  private final Discovery discovery;
  private final Admissions.Applicant applicant;
  private final Map<Integer, Long> heardNanos = new HashMap<>();
  private Admissions admissions;
  private MajorityRule rule;

  SimulatedReplica(ElasticSimulation world, String address) {
    this.world = world;
    this.address = address;
    discovery = new Discovery(address);
    applicant =
        new Admissions.Applicant(address, address, 1 + world.random.nextInt(2), -1, new byte[0]);
  }

  boolean isMember() {
    return alive && admissions != null;
  }

  private void after(long nanos, Runnable action) {
    world.events.after(
        nanos,
        () -> {
          if (alive) {
            action.run();
          }
        });
  }

  void search() {
    Set<String> targets =
        discovery.beginRound(world.seeds, Discovery.Past.NONE, world.events.now());
    Map<String, Reply> replies = new TreeMap<>();
    Runnable endIfAllCame =
        () -> {
          if (alive && replies.size() == targets.size()) {
            endRound(replies);
          }
        };
    JoinMessage question = discovery.question();
    targets.forEach(
        target ->
            world.ask(
                this,
                target,
                question,
                reply -> {
                  replies.put(target, reply);
                  endIfAllCame.run();
                }));
    endIfAllCame.run();
  }

  private void endRound(Map<String, Reply> replies) {
    Discovery.Decision decision = discovery.endRound(replies, world.events.now());
    if (decision instanceof Discovery.Found) {
      world.note("founded", this);
      start("job " + world.events.now(), new Admissions.Welcome(0, Admissions.founding(applicant)));
    } else if (decision instanceof Discovery.Join join) {
      apply(join.member().jobId(), join.member().endpoint());
    } else {
      after(TICK_NANOS / 5, this::search);
    }
  }

  private void apply(String job, String target) {
    world.ask(
        this,
        target,
        new JoinMessage.Apply(job, applicant),
        reply -> {
          Object answer =
              reply instanceof Discovery.Heard heard
                      && heard.message() instanceof JoinMessage.Answered answered
                  ? answered.answer()
                  : reply;
          world.note("answer " + answer.getClass().getSimpleName(), this);
          if (answer instanceof Admissions.Welcome welcome) {
            start(job, welcome);
          } else if (answer instanceof Admissions.Redirect redirect) {
            apply(job, redirect.endpoint());
          } else {
            after(TICK_NANOS / 5, this::search);
          }
        });
  }

  void answer(JoinMessage request, Consumer<JoinMessage> reply) {
    if (admissions == null) {
      reply.accept(discovery.answer(request));
    } else if (request instanceof JoinMessage.Apply apply && apply.jobId().equals(jobId)) {
      world.onAdmissionStep(this);
      CompletableFuture<Admissions.Answer> answer = admissions.apply(apply.applicant());
      var unused = answer.thenAccept(given -> reply.accept(new JoinMessage.Answered(given)));
      after(
          10 * TICK_NANOS, () -> answer.complete(new Admissions.Later("a member does not answer")));
    } else {
      reply.accept(new InJob(address, jobId, TERMS));
    }
  }

  private void start(String job, Admissions.Welcome welcome) {
    jobId = job;
    jvm = welcome.jvm();
    world.onWelcome(this);
    after(
        world.random.nextLong(2 * TICK_NANOS),
        () -> {
          roster.resume(welcome.view());
          admissions = new Admissions(jvm, roster, this);
          rule = new MajorityRule(jvm, SILENCE);
          var unused = admissions.arrive().thenRun(() -> known = true);
          tick();
        });
  }

  private void tick() {
    long now = world.events.now();
    Set<MajorityRule.Complaint> complaints = new HashSet<>();
    Set<Integer> heard = new TreeSet<>(Set.of(jvm));
    for (int peer : roster.live()) {
      heardNanos.putIfAbsent(peer, now);
      if (world.hears(this, peer)) {
        heardNanos.put(peer, now);
        heard.add(peer);
      } else if (now - heardNanos.get(peer) >= SILENCE.toNanos()) {
        complaints.add(new MajorityRule.Complaint(jvm, peer));
      }
    }
    // Every member hears of a JVM before it starts, so here it can be a voter from then on.
    Electorate electorate = new Electorate(Set.copyOf(roster.live()), Set.of());
    MajorityRule.Verdict verdict = rule.tick(electorate, complaints, heard).orElse(null);
    if (verdict instanceof MajorityRule.Evict evict) {
      exclude(evict.members());
    } else if (verdict != null) {
      world.end(this, "cut off");
    }
    if (alive) {
      admissions.tick();
      Discovery.seedsToCall(address, world.seeds, roster.view().members())
          .forEach(seed -> world.ask(this, seed, new InJob(address, jobId, TERMS), reply -> {}));
      after(TICK_NANOS, this::tick);
    }
  }

  private void exclude(Set<Integer> silent) {
    world.note("excluded", this + ": " + silent);
    for (int dead : silent) {
      roster
          .live()
          .forEach(peer -> send(peer, new MembershipMessage.Proof(dead, "stopped answering")));
    }
    silent.forEach(this::onDeath);
  }

  void receive(int source, ControlMessage message) {
    if (roster.isGone(source)) {
      return;
    }
    assertThat(roster.live()).as("those whom %s may hear from", this).contains(source);
    if (message instanceof RosterMessage ofRoster) {
      world.onAdmissionStep(this);
      admissions.onMessage(source, ofRoster);
    } else if (message instanceof MembershipMessage.Proof proof) {
      onDeath(proof.jvm());
    } else if (message instanceof MembershipMessage.Goodbye) {
      onDeath(source);
    }
  }

  private void onDeath(int dead) {
    if (dead == jvm) {
      world.end(this, "declared dead");
    } else if (!roster.isGone(dead)) {
      roster.markFailed(Death.ofJvm(dead, "died"));
      admissions.onDeath();
    }
  }

  @Override
  public void send(int to, ControlMessage message) {
    if (alive && !roster.isGone(to)) {
      world.send(this, to, message);
    }
  }

  @Override
  public void onEnrolled(RosterEntry entry) {}

  @Override
  public List<Integer> liveRanks() {
    return roster.entries().get(jvm).ranks();
  }

  @Override
  public long nextRun() {
    return 0;
  }

  @Override
  public String toString() {
    return address + (jvm < 0 ? "" : " as JVM " + jvm);
  }
}
