package io.muster.runtime.communicator;

import io.muster.Agreement;
import io.muster.MismatchException;
import io.muster.MusterException;
import io.muster.runtime.event.Outcome;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.WaitReason;
import io.muster.runtime.group.Member;
import io.muster.runtime.recovery.Consensus;
import io.muster.runtime.recovery.ConsensusMessage;
import io.muster.runtime.recovery.Decision;
import io.muster.runtime.recovery.PendingGroup;
import io.muster.runtime.recovery.Spawner;
import io.muster.runtime.recovery.Vote;
import io.muster.runtime.recovery.Vote.Intent;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One member's side of {@code agree}, {@code shrink}, {@code spawn} and {@code repair}. Each call
 * becomes a vote in a {@link Consensus}, and the calls take turns. A vote names the voter's end of
 * the next communicator, so any survivor can form that communicator from the decision alone.
 *
 * <p>New ranks come in one of two ways. If the job can start JVMs, every survivor asks the {@link
 * Spawner}, which gives them all the same answer. Otherwise the new ranks live in the surviving
 * JVMs. The survivors then vote again, each offering its share of the new ranks, until a decision
 * holds enough offers from members who are still alive.
 */
public final class RecoveryCalls implements Consensus.Group {
  /** What {@link #concluded} returns during an agreement. */
  public static final long BUSY = -1;

  private final Endpoint endpoint;
  private final Consensus consensus = new Consensus(this);
  private final ArrayDeque<Attempt> attempts = new ArrayDeque<>(1);
  private boolean voted;
  private boolean launching;
  private @Nullable Decision decided;

  private static final class Attempt {
    final Intent intent;
    final int count;
    final boolean flag;
    final Promise<Object> promise;
    final List<RankScope> offered = new ArrayList<>();
    @Nullable Endpoint next;

    Attempt(Intent intent, int count, boolean flag, Promise<Object> promise) {
      this.intent = intent;
      this.count = count;
      this.flag = flag;
      this.promise = promise;
    }
  }

  public RecoveryCalls(Endpoint endpoint) {
    this.endpoint = endpoint;
  }

  /**
   * Starts a call. The promise gives an {@link Agreement} for {@code agree}, and the new {@link
   * Endpoint} for the other calls.
   */
  public Promise<Object> start(Intent intent, int count, boolean flag) {
    Promise<Object> promise = enqueue(intent, count, flag);
    step();
    return promise;
  }

  private Promise<Object> enqueue(Intent intent, int count, boolean flag) {
    Promise<Object> promise =
        new Promise<>(endpoint.scope(), () -> WaitReason.of(describe(intent, count), List.of()));
    attempts.add(new Attempt(intent, count, flag, promise));
    return promise;
  }

  public void onMessage(int source, ConsensusMessage message) {
    consensus.onMessage(source, message);
    step();
  }

  public void onDeath() {
    consensus.advance();
    step();
  }

  @Override
  public void onDecision(Decision decision) {
    decided = decision;
  }

  /**
   * Keeps one yes and one no among the votes of an {@code agree}. That is all that its result
   * needs, so its messages stay small however many members there are.
   */
  @Override
  public List<Vote> condense(List<Vote> votes) {
    Set<Boolean> seen = new HashSet<>();
    return votes.stream()
        .filter(vote -> vote.intent() != Intent.AGREE || seen.add(vote.flag()))
        .toList();
  }

  /** Votes for the next call and acts on decisions, until there is nothing to do but wait. */
  public void step() {
    while (!launching) {
      Decision decision = decided;
      if (decision != null) {
        // Only membership declares deaths, so wait until it has reported those in the decision.
        if (!decision.failed().stream().allMatch(endpoint::isFailed)) {
          return;
        }
        decided = null;
        voted = false;
        conclude(attempts.element(), decision);
      } else if (voted) {
        return;
      } else if (!attempts.isEmpty()) {
        vote(attempts.element());
      } else if (consensus.isWanted() && endpoint.isAbsent()) {
        enqueue(Intent.ABSENT, 0, true);
      } else {
        return;
      }
    }
  }

  private void vote(Attempt attempt) {
    voted = true;
    if (attempt.next == null && attempt.intent != Intent.AGREE) {
      attempt.next = endpoint.scope().communicators().open();
    }
    long next = attempt.next == null ? 0 : attempt.next.id();
    List<Member> offered = attempt.offered.stream().map(RankScope::asMember).toList();
    consensus.join(new Vote(self(), attempt.intent, attempt.count, attempt.flag, next, offered));
  }

  private void conclude(Attempt attempt, Decision decision) {
    List<Vote> voters = decision.votes().stream().filter(v -> v.intent() != Intent.ABSENT).toList();
    Vote first = voters.isEmpty() ? null : voters.get(0);
    Vote other =
        voters.stream()
            .filter(
                v -> first != null && (v.intent() != first.intent() || v.count() != first.count()))
            .findFirst()
            .orElse(null);
    if (first == null || (attempt.intent == Intent.ABSENT && !concernsAbsent(first.intent()))) {
      finish(attempt, Outcome.DONE);
    } else if (other != null) {
      finish(attempt, Outcome.failed(mismatch(first, other)));
    } else if (first.intent() == Intent.AGREE) {
      boolean value = voters.stream().allMatch(Vote::flag);
      finish(attempt, Outcome.value(new Agreement(value, Set.copyOf(decision.failed()))));
    } else {
      regroup(attempt, decision, voters);
    }
  }

  /**
   * Tells whether a member that has closed or returned must still act on a decision. A repair keeps
   * that member's place. In a spawn, its JVM may be the only one left to make the run wait for the
   * new JVMs.
   */
  private boolean concernsAbsent(Intent intent) {
    return intent == Intent.REPAIR
        || (intent == Intent.SPAWN && endpoint.scope().spawner() != null);
  }

  private void regroup(Attempt attempt, Decision decision, List<Vote> voters) {
    PendingGroup pendingGroup = planGroup(decision, voters);
    int needed = pendingGroup.ids().size();
    List<Member> offers =
        voters.stream()
            .flatMap(v -> v.offered().stream())
            .sorted(Comparator.comparingInt(Member::id))
            .toList();
    Spawner spawner = endpoint.scope().spawner();
    if (offers.size() >= needed) {
      form(attempt, decision, pendingGroup.filledWith(offers));
    } else if (spawner != null) {
      launch(attempt, decision, pendingGroup, spawner);
    } else if (attempt.intent == Intent.ABSENT) {
      finish(attempt, Outcome.DONE);
    } else {
      int position = voters.stream().map(Vote::member).toList().indexOf(self());
      int missing = needed - offers.size();
      for (int i = position; i < missing; i += voters.size()) {
        attempt.offered.add(endpoint.scope().offerRank(attempt.intent == Intent.SPAWN));
      }
    }
  }

  private PendingGroup planGroup(Decision decision, List<Vote> voters) {
    List<Member> members = new ArrayList<>();
    List<Integer> ids = new ArrayList<>();
    if (voters.get(0).intent() == Intent.REPAIR) {
      members.addAll(Collections.nCopies(size(), null));
      decision.votes().forEach(vote -> members.set(vote.member(), memberOf(vote)));
      ids.addAll(endpoint.ids(decision.failed()));
    } else {
      voters.forEach(vote -> members.add(memberOf(vote)));
      members.addAll(Collections.nCopies(voters.get(0).count(), null));
      ids.addAll(Collections.nCopies(voters.get(0).count(), Spawner.FRESH_ID));
    }
    return new PendingGroup(members, ids);
  }

  private Member memberOf(Vote vote) {
    return endpoint.group().get(vote.member()).withEndpoint(vote.endpoint());
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback sees both outcomes.
  private void launch(
      Attempt attempt, Decision decision, PendingGroup pendingGroup, Spawner spawner) {
    RankScope scope = endpoint.scope();
    String requestId = endpoint.name() + "#" + consensus.instance();
    launching = true;
    scope.onLaunch(1);
    byte[] group = scope.communicators().controlCodec.encode(pendingGroup);
    spawner
        .launch(requestId, pendingGroup.ids(), group, scope.deadJvms())
        .whenComplete(
            (placements, failure) ->
                scope
                    .driver()
                    .post(() -> onLaunched(attempt, decision, pendingGroup, placements, failure)));
  }

  private void onLaunched(
      Attempt attempt,
      Decision decision,
      PendingGroup pendingGroup,
      List<Spawner.Placement> placements,
      @Nullable Throwable failure) {
    launching = false;
    List<Member> group = failure == null ? pendingGroup.filledFrom(placements) : List.of();
    // The run must wait for the newcomers even if this rank has died or is not in their group.
    endpoint.scope().onGroup(group);
    if (attempts.peek() == attempt) {
      if (failure == null) {
        form(attempt, decision, group);
      } else {
        finish(
            attempt,
            Outcome.failed(
                new MusterException(
                    "could not start new ranks: " + failure.getMessage(), failure)));
      }
      step();
    }
    endpoint.scope().onLaunch(-1);
  }

  private void form(Attempt attempt, Decision decision, List<Member> group) {
    Endpoint next = Objects.requireNonNull(attempt.next);
    RankScope scope = endpoint.scope();
    if (group.stream().noneMatch(member -> member.incarnation().equals(scope.incarnation()))) {
      finish(attempt, Outcome.DONE);
      return;
    }
    attempt.next = null;
    next.form(group);
    attempt.offered.removeIf(newcomer -> newcomer.joinIfListed(group));
    if (attempt.intent != Intent.ABSENT) {
      scope.onRecovered(
          decision.failed().stream()
              .map(dead -> endpoint.group().get(dead).incarnation())
              .toList());
    } else if (!scope.hasReturned()) {
      next.close();
    }
    finish(attempt, Outcome.value(next));
  }

  private void finish(Attempt attempt, Outcome outcome) {
    attempts.remove(attempt);
    if (attempt.next != null) {
      attempt.next.end(new IllegalStateException("this communicator was never formed"));
    }
    attempt.offered.forEach(RankScope::withdrawOffer);
    attempt.promise.settle(outcome);
  }

  public void onEnd(RuntimeException cause) {
    decided = null;
    voted = true;
    List.copyOf(attempts).forEach(attempt -> finish(attempt, Outcome.failed(cause)));
  }

  /** Returns how many agreements this member has concluded, or {@link #BUSY}. */
  public long concluded() {
    return attempts.isEmpty() ? consensus.instance() : BUSY;
  }

  private static MismatchException mismatch(Vote one, Vote other) {
    return new MismatchException(
        "ranks disagree on a recovery call: rank %s called %s, but rank %s called %s"
            .formatted(
                one.member(),
                describe(one.intent(), one.count()),
                other.member(),
                describe(other.intent(), other.count())));
  }

  private static String describe(Intent intent, int count) {
    return intent.name().toLowerCase(Locale.ROOT)
        + (intent == Intent.SPAWN ? "(" + count + ")" : "()");
  }

  @Override
  public int self() {
    return endpoint.rank();
  }

  @Override
  public int size() {
    return endpoint.size();
  }

  @Override
  public boolean isFailed(int member) {
    return endpoint.isFailed(member);
  }

  @Override
  public boolean hasFailures() {
    return endpoint.hasFailures();
  }

  @Override
  public void send(int to, ConsensusMessage message) {
    endpoint.sendControl(to, message);
  }
}
