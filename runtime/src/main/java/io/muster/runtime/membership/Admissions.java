package io.muster.runtime.membership;

import io.muster.runtime.control.ControlMessage;
import io.muster.runtime.membership.RosterMessage.Arrived;
import io.muster.runtime.membership.RosterMessage.Greeting;
import io.muster.runtime.membership.RosterMessage.Update;
import io.muster.runtime.membership.RosterMessage.Updated;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One member's part in letting JVMs into a running job.
 *
 * <p>A join has four stages. The newcomer finds a member, or founds the job if there is none, which
 * is {@code Discovery} in the bootstrap module. It is admitted, here, and so gets an index and rank
 * ids. It starts its node and joins the job's Pekko Cluster, which alone decides from then on
 * whether it stays. Once it is up there, it tells every member that it has arrived, and calls
 * include it. The cluster cannot do the admitting, since its numbers for members repeat.
 *
 * <p>Like {@link io.muster.runtime.recovery.Consensus}, admission rests on verdicts of death that
 * are never taken back and reach everyone in the end. The coordinator is the live member with the
 * lowest index, which is the oldest. It admits one applicant at a time, in two rounds. In each it
 * sends its roster to all live members, and waits until each has answered with its own or is dead.
 *
 * <ol>
 *   <li>A member answers only once it has declared dead all whom the coordinator has, every earlier
 *       coordinator among them, and so hears no more from those. After the first round the
 *       coordinator therefore knows every index and rank id that a live JVM has heard of. If a
 *       member knows of an entry that the coordinator lacks, that applicant was never welcomed,
 *       since a welcome needs every member's answer. The coordinator then marks that index as gone.
 *   <li>It enrols the applicant under the next index, with the lowest free ids, and the second
 *       round spreads that. Only then is the applicant welcomed.
 * </ol>
 *
 * <p>So no index is used twice, and no id by two live JVMs. No JVM hears from a newcomer, or of one
 * in a call's world, before it knows it. A side of a partition admits nobody until the cluster has
 * evicted the other side.
 *
 * <p>An applicant that loses its coordinator, or its welcome, just applies again. Two processes
 * cannot listen at one address, so an older entry with the applicant's address is certainly dead.
 * That entry is either the applicant's earlier attempt or the JVM that it replaces. An entry whose
 * applicant never comes back falls silent like any dead JVM.
 *
 * <p>The job's collective runs are numbered, and a newcomer's first run is the first that the
 * coordinator has not yet voted in. That run and the later ones cannot start without the
 * coordinator, which by then knows of the newcomer. So all members agree on which runs wait for the
 * newcomer. Guarded by the runtime's lock.
 */
public final class Admissions {
  private static final int MAX_WAITING = 256;

  private final int self;
  private final Roster roster;
  private final Host host;
  private final ArrayDeque<Request> waiting = new ArrayDeque<>();
  private final Set<Integer> awaited = new HashSet<>();
  private final Set<Integer> ungreeted = new HashSet<>();
  private final CompletableFuture<Void> arrival = new CompletableFuture<>();
  private @Nullable Request current;
  private @Nullable RosterEntry enrolled;
  private int round;

  /** An update that waits for the deaths in it to be declared here, and its sender. */
  private @Nullable Update held;

  private int heldFrom;

  /** This JVM, as admission sees it. No method may call back into {@link Admissions}. */
  public interface Host {
    /** A {@link MembershipMessage.Proof} that a JVM sends to itself is acted on like any other. */
    void send(int jvm, ControlMessage message);

    /** From now on that JVM must be reachable and watched. */
    void onEnrolled(RosterEntry entry);

    List<Integer> liveRanks();

    /** Returns how many of the job's collective runs lie behind this JVM's next. */
    long nextRun();
  }

  /**
   * A JVM that wants to join.
   *
   * @param founder the founder whose ids it would like, or -1
   */
  public record Applicant(String name, String endpoint, int ranks, int founder, byte[] contact) {}

  /** What an applicant is told. */
  public sealed interface Answer {}

  public record Welcome(int jvm, RosterView view) implements Answer {}

  /** The applicant should apply to the coordinator, which is at this address. */
  public record Redirect(String endpoint) implements Answer {}

  /** The applicant should apply again in a moment. */
  public record Later(String reason) implements Answer {}

  private record Request(Applicant applicant, CompletableFuture<Answer> answer) {}

  public Admissions(int self, Roster roster, Host host) {
    this.self = self;
    this.roster = roster;
    this.host = host;
  }

  /** Returns the roster of a job that this applicant founds. */
  public static RosterView founding(Applicant founder) {
    List<Integer> ids = IntStream.range(0, founder.ranks()).boxed().toList();
    return new RosterView(
        List.of(new RosterEntry(0, founder.name(), founder.endpoint(), ids, 0, founder.contact())),
        1,
        List.of());
  }

  /**
   * Takes an application. A caller that stops waiting must complete the future itself. If the
   * future turns out to be complete already, the caller must still pass that answer on to the
   * applicant.
   */
  public CompletableFuture<Answer> apply(Applicant applicant) {
    RosterEntry rival = rivalOf(applicant);
    RosterEntry coordinator = roster.entries().get(roster.lowestLive());
    if (rival != null) {
      if (rival.endpoint().equals(applicant.endpoint()) && rival.jvm() != self) {
        announceDeath(rival.jvm(), "was replaced by a new JVM at its address");
      }
      return CompletableFuture.completedFuture(heldBy(rival));
    } else if (coordinator != null && coordinator.jvm() != self) {
      return CompletableFuture.completedFuture(new Redirect(coordinator.endpoint()));
    }
    waiting.removeIf(request -> request.answer().isDone());
    if (waiting.size() >= MAX_WAITING) {
      return CompletableFuture.completedFuture(new Later("too many JVMs are joining"));
    }
    Request request = new Request(applicant, new CompletableFuture<>());
    waiting.add(request);
    advance();
    return request.answer();
  }

  /** Returns the live JVM that has an applicant's name or endpoint, if any does. */
  public @Nullable RosterEntry rivalOf(Applicant applicant) {
    return roster.entries().values().stream()
        .filter(
            entry ->
                entry.endpoint().equals(applicant.endpoint())
                    || entry.name().equals(applicant.name()))
        .findFirst()
        .orElse(null);
  }

  private static Later heldBy(RosterEntry rival) {
    return new Later(
        "its predecessor at %s has not been declared dead".formatted(rival.endpoint()));
  }

  /** Tells the members that this JVM serves. The future completes when all of them know. */
  public CompletableFuture<Void> arrive() {
    roster.serve(self, host.liveRanks());
    ungreeted.addAll(others());
    ungreeted.forEach(jvm -> host.send(jvm, new Arrived(host.liveRanks())));
    onDeath();
    return arrival;
  }

  /**
   * Repeats the arrival while a greeting is missing. The missing JVM may have left before this one
   * could hear of that, and the other members' greetings will then show that it is gone.
   */
  public void tick() {
    if (!ungreeted.isEmpty()) {
      others().stream()
          .filter(jvm -> roster.serving().containsKey(jvm))
          .forEach(jvm -> host.send(jvm, new Arrived(host.liveRanks())));
    }
  }

  public void onMessage(int source, RosterMessage message) {
    if (message instanceof RosterMessage.LiveRanks ranks) {
      roster.serve(source, ranks.ids());
    } else if (message instanceof Arrived arrived) {
      roster.serve(source, arrived.liveRanks());
      host.send(source, new Greeting(serves(), host.liveRanks(), roster.view()));
    } else if (message instanceof Greeting greeting) {
      if (greeting.serves()) {
        roster.serve(source, greeting.liveRanks());
      }
      learnDeaths(greeting.view());
      ungreeted.remove(source);
      checkArrival();
    } else if (message instanceof Update update && (held == null || source >= heldFrom)) {
      held = update;
      heldFrom = source;
      learnDeaths(update.view());
      adopt();
    } else if (message instanceof Updated updated && updated.round() == round) {
      if (updated.serves()) {
        roster.serve(source, updated.liveRanks());
      }
      learnDeaths(updated.view());
      roster.skipTo(updated.view().nextJvm());
      awaited.remove(source);
      advance();
    }
  }

  /** Call it after each death that the roster records. */
  public void onDeath() {
    adopt();
    advance();
    checkArrival();
  }

  private boolean serves() {
    return roster.serving().containsKey(self);
  }

  private void checkArrival() {
    ungreeted.removeIf(roster::isGone);
    if (ungreeted.isEmpty() && serves()) {
      arrival.complete(null);
    }
  }

  private void learnDeaths(RosterView view) {
    roster.live().stream()
        .filter(view::isGone)
        .forEach(
            jvm -> host.send(self, new MembershipMessage.Proof(jvm, "is no longer in the job")));
  }

  private void announceDeath(int dead, String how) {
    roster.live().stream()
        .filter(jvm -> jvm != dead)
        .forEach(jvm -> host.send(jvm, new MembershipMessage.Proof(dead, how)));
  }

  private void adopt() {
    Update update = held;
    if (update == null || roster.live().stream().anyMatch(update.view()::isGone)) {
      return;
    }
    held = null;
    if (!roster.isGone(heldFrom)) {
      for (RosterEntry entry : update.view().members()) {
        if (entry.jvm() >= roster.nextJvm() && roster.enrol(entry)) {
          host.onEnrolled(entry);
        }
      }
      roster.skipTo(update.view().nextJvm());
      host.send(heldFrom, new Updated(update.round(), serves(), host.liveRanks(), roster.view()));
    }
  }

  private void advance() {
    awaited.removeIf(roster::isGone);
    while (awaited.isEmpty() && (current != null || !waiting.isEmpty())) {
      if (current == null) {
        current = waiting.remove();
        beginRound();
      } else if (enrolled == null) {
        enrol(current);
      } else {
        welcome(current, enrolled.jvm());
      }
    }
  }

  private void beginRound() {
    awaited.addAll(others());
    if (enrolled != null) {
      awaited.remove(enrolled.jvm());
    }
    Update update = new Update(++round, roster.view());
    awaited.forEach(jvm -> host.send(jvm, update));
  }

  private void enrol(Request request) {
    Applicant applicant = request.applicant();
    RosterEntry rival = rivalOf(applicant);
    if (rival != null) {
      request.answer().complete(heldBy(rival));
    }
    if (request.answer().isDone()) {
      current = null;
      return;
    }
    RosterEntry entry =
        new RosterEntry(
            roster.unusedJvm(),
            applicant.name(),
            applicant.endpoint(),
            idsFor(applicant),
            // An earlier coordinator may have been a run ahead of this one.
            roster.entries().values().stream()
                .mapToLong(RosterEntry::firstRun)
                .reduce(host.nextRun(), Math::max),
            applicant.contact());
    roster.enrol(entry);
    host.onEnrolled(entry);
    enrolled = entry;
    beginRound();
  }

  private List<Integer> idsFor(Applicant applicant) {
    Set<Integer> taken = roster.enrolledIds();
    List<Integer> former = applicant.founder() < 0 ? List.of() : roster.idsOf(applicant.founder());
    return former.size() == applicant.ranks() && Collections.disjoint(former, taken)
        ? former
        : IntStream.iterate(0, id -> id + 1)
            .filter(id -> !taken.contains(id))
            .limit(applicant.ranks())
            .boxed()
            .toList();
  }

  private void welcome(Request request, int jvm) {
    current = null;
    enrolled = null;
    if (roster.isGone(jvm)) {
      request.answer().complete(new Later("it was declared dead while it joined"));
    } else if (!request.answer().complete(new Welcome(jvm, roster.view()))) {
      announceDeath(jvm, "gave up joining");
    }
  }

  private List<Integer> others() {
    return roster.live().stream().filter(jvm -> jvm != self).toList();
  }
}
