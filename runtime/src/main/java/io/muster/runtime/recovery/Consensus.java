package io.muster.runtime.recovery;

import io.muster.runtime.recovery.ConsensusMessage.Accept;
import io.muster.runtime.recovery.ConsensusMessage.Ballot;
import io.muster.runtime.recovery.ConsensusMessage.Decide;
import io.muster.runtime.recovery.ConsensusMessage.InRound;
import io.muster.runtime.recovery.ConsensusMessage.Propose;
import io.muster.runtime.recovery.ConsensusMessage.RequestVotes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One member's part in a group's series of agreements. It rests on verdicts of death that are never
 * wrong and reach everyone in the end, though at different times.
 *
 * <p>A round runs over a binary tree of the live members: votes go up, the proposal comes down,
 * accepts go up and the decision comes down. A member that hears of a death begins a new round, and
 * only members that know of the same deaths are in the same round. So a round takes logarithmic
 * time and a constant number of messages at each member, before a death and after it.
 *
 * <p>A proposal is decided only when every live member holds it, and a root proposes the latest
 * that anyone holds. Rounds can be ordered: any two that got all their votes have a member in
 * common, whose list of deaths only grows, so the round with more deaths is the later. If a root
 * dies, its successor therefore proposes whatever the dead root may have decided.
 *
 * <p>A member waits only for members that it has sent a request or a vote to. A member that has
 * already decided answers those with its decision, so nobody waits for ever. It needs to keep only
 * its last decision, since an agreement cannot end until all live members have left the one before.
 */
public final class Consensus {
  private final Group group;
  private Instance current = new Instance(0);
  private @Nullable Decision last;

  /** Messages of an agreement or a round that this member has yet to reach. */
  private List<Runnable> early = new ArrayList<>();

  /** The members, as this one sees them. */
  public interface Group {
    int self();

    int size();

    boolean isFailed(int member);

    boolean hasFailures();

    void send(int to, ConsensusMessage message);

    /**
     * Returns as few of a subtree's votes as lead to the same outcome. They are sorted by member.
     */
    default List<Vote> condense(List<Vote> votes) {
      return votes;
    }

    /** May {@link #join} the next agreement. */
    void onDecision(Decision decision);
  }

  private static final class Instance {
    final long number;

    /** Those who may be waiting on this member, in any round. */
    final Set<Integer> askers = new TreeSet<>();

    @Nullable Vote vote;
    @Nullable Decision held;
    @Nullable Round round;

    Instance(long number) {
      this.number = number;
    }
  }

  private final class Round {
    final List<Integer> failed;
    final int position;
    final List<Integer> children;
    final Map<Integer, Ballot> subtrees = new HashMap<>();
    final Set<Integer> accepted = new HashSet<>();
    boolean asked;
    boolean votedUp;
    boolean proposed;
    boolean acceptedUp;

    Round(List<Integer> failed) {
      this.failed = failed;
      position = group.self() - (int) failed.stream().filter(dead -> dead < group.self()).count();
      children =
          IntStream.range(
                  2 * position + 1, Math.min(2 * position + 3, group.size() - failed.size()))
              .mapToObj(this::liveMemberAt)
              .toList();
    }

    private int liveMemberAt(int index) {
      int member = index;
      for (int dead : failed) {
        member += dead <= member ? 1 : 0;
      }
      return member;
    }

    void sendUp(ConsensusMessage message) {
      group.send(liveMemberAt((position - 1) / 2), message);
    }

    void sendDown(ConsensusMessage message) {
      children.forEach(child -> group.send(child, message));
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
    return current.vote == null && !current.askers.isEmpty();
  }

  public void join(Vote vote) {
    current.vote = vote;
    advance();
  }

  public void onMessage(int source, ConsensusMessage message) {
    Instance now = current;
    boolean asks = message instanceof RequestVotes || message instanceof Ballot;
    if (message.instance() > now.number) {
      early.add(() -> onMessage(source, message));
    } else if (message.instance() < now.number) {
      if (asks && last != null && message.instance() == now.number - 1) {
        group.send(source, new Decide(message.instance(), last));
      }
    } else if (message instanceof Decide decide) {
      now.askers.remove(source);
      decide(decide.decision());
    } else {
      if (asks) {
        now.askers.add(source);
      }
      take(source, (InRound) message);
      advance();
    }
  }

  private void take(int source, InRound message) {
    Round round = round();
    if (!message.failed().equals(round.failed)) {
      if (Set.copyOf(message.failed()).containsAll(round.failed)) {
        early.add(() -> onMessage(source, message));
      }
    } else if (message instanceof Ballot ballot) {
      round.subtrees.put(source, ballot);
    } else if (message instanceof Accept) {
      round.accepted.add(source);
    } else if (message instanceof Propose propose) {
      hold(round, propose);
    }
  }

  /** Returns the round of the deaths that are known now. */
  private Round round() {
    List<Integer> failed =
        group.hasFailures()
            ? IntStream.range(0, group.size()).filter(group::isFailed).boxed().toList()
            : List.of();
    if (current.round == null || !current.round.failed.equals(failed)) {
      current.round = new Round(failed);
    }
    return current.round;
  }

  /** Takes every step that is due. Call it also after a death. */
  public void advance() {
    Instance now = current;
    Vote vote = now.vote;
    if (vote == null || group.isFailed(group.self())) {
      return;
    }
    Round round = round();
    if (!round.asked) {
      round.asked = true;
      round.sendDown(new RequestVotes(now.number, round.failed));
      replayEarly();
    }
    if (!round.votedUp && round.subtrees.size() == round.children.size()) {
      round.votedUp = true;
      voteUp(round, vote);
    }
    if (round.proposed && !round.acceptedUp && round.accepted.size() == round.children.size()) {
      round.acceptedUp = true;
      if (round.position == 0) {
        decide(Objects.requireNonNull(now.held));
      } else {
        round.sendUp(new Accept(now.number, round.failed));
      }
    }
  }

  private void voteUp(Round round, Vote own) {
    List<Vote> votes = new ArrayList<>(List.of(own));
    Decision latest = current.held;
    for (Ballot subtree : round.subtrees.values()) {
      votes.addAll(subtree.votes());
      Decision held = subtree.held();
      if (held != null && (latest == null || held.round() > latest.round())) {
        latest = held;
      }
    }
    votes.sort(Comparator.comparingInt(Vote::member));
    votes = group.condense(votes);
    if (round.position > 0) {
      round.sendUp(new Ballot(current.number, round.failed, votes, latest));
      return;
    }
    int deaths = round.failed.size();
    Decision proposal =
        latest == null
            ? new Decision(deaths, List.copyOf(votes), round.failed)
            : new Decision(deaths, latest.votes(), latest.failed());
    hold(round, new Propose(current.number, round.failed, proposal));
  }

  private void hold(Round round, Propose propose) {
    current.held = propose.proposal();
    round.proposed = true;
    round.sendDown(propose);
  }

  private void decide(Decision decision) {
    Instance done = current;
    done.askers.forEach(member -> group.send(member, new Decide(done.number, decision)));
    last = decision;
    current = new Instance(done.number + 1);
    replayEarly();
    group.onDecision(decision);
  }

  private void replayEarly() {
    List<Runnable> replay = early;
    early = new ArrayList<>();
    replay.forEach(Runnable::run);
  }
}
