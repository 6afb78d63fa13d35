package io.muster.runtime.recovery;

import io.muster.runtime.recovery.ConsensusMessage.Accept;
import io.muster.runtime.recovery.ConsensusMessage.Ballot;
import io.muster.runtime.recovery.ConsensusMessage.Decide;
import io.muster.runtime.recovery.ConsensusMessage.Propose;
import io.muster.runtime.recovery.ConsensusMessage.RequestVotes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One member's part in a group's series of agreements. It rests on verdicts of death that are never
 * wrong and reach everyone in the end, though at different times.
 *
 * <p>While a member knows of no death, votes go up a binary tree, the proposal comes down, accepts
 * go up and the decision comes down. Once it knows of one it leaves the tree for good and deals
 * directly with the coordinator: the lowest member that it believes alive.
 *
 * <p>A proposal is decided only when every live member holds it, and a new coordinator proposes the
 * highest round that anyone holds. So whatever a dead coordinator may have decided, its successor
 * decides again. A member that has decided answers anyone who asks. It needs only its last decision
 * for that, since an agreement cannot end until all live members have left the one before.
 */
public final class Consensus {
  private static final int TREE = -1;

  private final Group group;
  private Instance current = new Instance(0);
  private @Nullable Decision last;
  private List<Runnable> early = new ArrayList<>();

  /** The members, as this one sees them. */
  public interface Group {
    int self();

    int size();

    boolean isFailed(int member);

    boolean hasFailures();

    void send(int to, ConsensusMessage message);

    /** May {@link #join} the next agreement. */
    void onDecision(Decision decision);
  }

  private static final class Instance {
    final long number;
    final Map<Integer, Ballot> subtrees = new HashMap<>();
    final Map<Integer, Ballot> ballots = new HashMap<>();
    final Set<Integer> accepted = new HashSet<>();

    /** Those who left the tree and may be waiting on this member. */
    final Set<Integer> askers = new HashSet<>();

    boolean wanted;
    @Nullable Vote vote;
    @Nullable Decision held;
    int coordinator = TREE;
    boolean votedUp;
    boolean acceptedUp;
    boolean proposed;

    Instance(long number) {
      this.number = number;
    }
  }

  public Consensus(Group group) {
    this.group = group;
  }

  /** Returns the number of the agreement that is open or next. */
  public long instance() {
    return current.number;
  }

  /** Tells whether others have begun an agreement that this member has not joined. */
  public boolean isWanted() {
    return current.wanted && current.vote == null;
  }

  public void join(Vote vote) {
    current.vote = vote;
    if (!group.hasFailures()) {
      children().forEach(child -> group.send(child, new RequestVotes(current.number, false)));
    }
    advance();
  }

  public void onMessage(int source, ConsensusMessage message) {
    Instance now = current;
    if (message.instance() > now.number) {
      early.add(() -> onMessage(source, message));
    } else if (message.instance() < now.number) {
      if (last != null && message.instance() == now.number - 1 && asks(message)) {
        group.send(source, new Decide(message.instance(), last));
      }
    } else if (message instanceof Decide decide) {
      now.askers.remove(source);
      decide(decide.decision());
    } else {
      now.wanted = true;
      if (asks(message)) {
        now.askers.add(source);
      }
      take(source, message);
      advance();
    }
  }

  private static boolean asks(ConsensusMessage message) {
    return (message instanceof RequestVotes requestVotes && requestVotes.direct())
        || (message instanceof Ballot ballot && ballot.direct())
        || (message instanceof Propose propose && propose.proposal().round() > 0);
  }

  private void take(int source, ConsensusMessage message) {
    Instance now = current;
    if (message instanceof Ballot ballot) {
      (ballot.direct() ? now.ballots : now.subtrees).put(source, ballot);
    } else if (message instanceof Accept accept && accept.round() == round()) {
      now.accepted.add(source);
    } else if (message instanceof Propose propose && propose.proposal().round() == round()) {
      now.held = propose.proposal();
      if (now.coordinator == TREE) {
        children().forEach(child -> group.send(child, propose));
      } else {
        group.send(source, new Accept(now.number, round()));
      }
    }
  }

  private int round() {
    return current.coordinator + 1;
  }

  /** Takes every step that is due. Call it also after a death. */
  public void advance() {
    Vote vote = current.vote;
    if (vote == null) {
      return;
    }
    if (!group.hasFailures()) {
      climb(vote);
      return;
    }
    List<Integer> live = live();
    int coordinator = live.get(0);
    if (coordinator != current.coordinator) {
      follow(coordinator, vote);
    }
    if (coordinator == group.self()) {
      coordinate(live);
    }
  }

  private void climb(Vote vote) {
    Instance now = current;
    boolean root = group.self() == 0;
    int parent = (group.self() - 1) / 2;
    if (!now.votedUp && children().allMatch(now.subtrees::containsKey)) {
      now.votedUp = true;
      List<Vote> votes = new ArrayList<>(List.of(vote));
      now.subtrees.values().forEach(subtree -> votes.addAll(subtree.votes()));
      if (root) {
        Propose propose = new Propose(now.number, proposalOf(votes));
        now.held = propose.proposal();
        children().forEach(child -> group.send(child, propose));
      } else {
        group.send(parent, new Ballot(now.number, false, votes, null));
      }
    }
    if (now.held != null && !now.acceptedUp && children().allMatch(now.accepted::contains)) {
      now.acceptedUp = true;
      if (root) {
        decide(now.held);
      } else {
        group.send(parent, new Accept(now.number, 0));
      }
    }
  }

  private void follow(int coordinator, Vote vote) {
    Instance now = current;
    now.coordinator = coordinator;
    now.accepted.clear();
    Ballot ballot = new Ballot(now.number, true, List.of(vote), now.held);
    if (coordinator == group.self()) {
      now.ballots.put(coordinator, ballot);
      tellOthers(new RequestVotes(now.number, true));
    } else {
      group.send(coordinator, ballot);
    }
  }

  /** {@code live} begins with this member. */
  private void coordinate(List<Integer> live) {
    Instance now = current;
    if (!now.proposed && now.ballots.keySet().containsAll(live)) {
      now.proposed = true;
      Decision highest = null;
      List<Vote> votes = new ArrayList<>();
      for (Ballot ballot : now.ballots.values()) {
        votes.addAll(ballot.votes());
        Decision held = ballot.held();
        highest =
            held != null && (highest == null || held.round() > highest.round()) ? held : highest;
      }
      Decision proposal =
          highest == null
              ? proposalOf(votes)
              : new Decision(round(), highest.votes(), highest.failed());
      now.held = proposal;
      tellOthers(new Propose(now.number, proposal));
    }
    if (now.proposed
        && now.held != null
        && now.accepted.containsAll(live.subList(1, live.size()))) {
      decide(now.held);
    }
  }

  private Decision proposalOf(List<Vote> votes) {
    Map<Integer, Vote> alive = new TreeMap<>();
    votes.stream().filter(v -> !group.isFailed(v.member())).forEach(v -> alive.put(v.member(), v));
    List<Integer> failed =
        IntStream.range(0, group.size()).filter(group::isFailed).boxed().toList();
    return new Decision(round(), List.copyOf(alive.values()), failed);
  }

  private void decide(Decision decision) {
    Instance done = current;
    if (done.coordinator == TREE) {
      children().forEach(done.askers::add);
    }
    done.askers.forEach(member -> group.send(member, new Decide(done.number, decision)));
    last = decision;
    current = new Instance(done.number + 1);
    List<Runnable> replay = early;
    early = new ArrayList<>();
    replay.forEach(Runnable::run);
    group.onDecision(decision);
  }

  private IntStream children() {
    return IntStream.range(2 * group.self() + 1, Math.min(2 * group.self() + 3, group.size()));
  }

  private List<Integer> live() {
    List<Integer> live = new ArrayList<>();
    for (int member = 0; member < group.size(); member++) {
      if (!group.isFailed(member)) {
        live.add(member);
      }
    }
    return live;
  }

  private void tellOthers(ConsensusMessage message) {
    for (int member : live()) {
      if (member != group.self()) {
        group.send(member, message);
      }
    }
  }
}
