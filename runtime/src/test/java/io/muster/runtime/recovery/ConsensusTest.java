package io.muster.runtime.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.runtime.recovery.Vote.Intent;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ConsensusTest {
  @Test
  void withoutDeathsEveryMemberDecidesOnEveryVote() {
    for (int size = 1; size <= 9; size++) {
      Council council = new Council(size, size);
      council.joinAll();
      council.deliverAll();
      for (Seat member : council.members) {
        assertThat(member.decisions).hasSize(1);
        assertThat(voters(member.decisions.get(0))).isEqualTo(range(size));
      }
    }
  }

  @Test
  void nobodyDecidesWhileALiveMemberHasNotVoted() {
    Council council = new Council(5, 0);
    council.members.subList(0, 4).forEach(Seat::join);
    council.deliverAll();
    assertThat(council.members).allMatch(member -> member.decisions.isEmpty());
    assertThat(council.members.get(4).consensus.isWanted()).isTrue();

    council.kill(4);
    council.deliverAll();
    assertThat(council.members.subList(0, 4))
        .allMatch(member -> member.decisions.get(0).failed().equals(List.of(4)));
  }

  @Test
  void aSuccessorDecidesWhatTheDeadRootDecidedAndToldNobody() {
    Council council = new Council(5, 0);
    council.joinAll();
    Seat root = council.members.get(0);
    while (root.decisions.isEmpty()) {
      assertThat(council.deliverOne()).isTrue();
    }
    council.kill(0);
    council.channels.keySet().removeIf(route -> route.from() == 0);
    council.deliverAll();
    for (Seat member : council.members) {
      assertThat(voters(member.decisions.get(0))).isEqualTo(range(5));
      assertThat(member.decisions.get(0).failed()).isEmpty();
    }
  }

  @Test
  void allWhoDecideAgreeAndAllSurvivorsDecideWhoeverDiesAtWhateverStep() {
    int agreements = 3;
    for (int seed = 0; seed < 2000; seed++) {
      int size = 2 + seed % 7;
      Council council = new Council(size, seed);
      council.members.forEach(member -> member.wanted = agreements);
      council.joinAll();
      for (int deaths = council.random.nextInt(size); deaths > 0; deaths--) {
        for (int steps = council.random.nextInt(6 * size); steps > 0; steps--) {
          council.deliverOne();
        }
        List<Seat> live = council.members.stream().filter(member -> !member.dead).toList();
        council.kill(live.get(council.random.nextInt(2) * council.random.nextInt(live.size())).id);
      }
      council.deliverAll();

      Seat witness = council.members.stream().filter(m -> !m.dead).findFirst().orElseThrow();
      for (Seat member : council.members) {
        String who = "seed " + seed + ", member " + member.id;
        assertThat(member.dead || member.decisions.size() == agreements).as(who).isTrue();
        for (int i = 0; i < member.decisions.size(); i++) {
          Decision decision = member.decisions.get(i);
          assertThat(decision.votes()).as(who).isEqualTo(witness.decisions.get(i).votes());
          assertThat(decision.failed()).as(who).isEqualTo(witness.decisions.get(i).failed());
          assertThat(decision.failed().contains(member.id)).as(who).isFalse();
          assertThat(decision.votes().size() + decision.failed().size()).as(who).isEqualTo(size);
        }
      }
    }
  }

  private static List<Integer> voters(Decision decision) {
    return decision.votes().stream().map(Vote::member).toList();
  }

  private static List<Integer> range(int size) {
    return IntStream.range(0, size).boxed().toList();
  }

  private record Route(int from, int to) {}

  /** Members joined by channels that keep their own order, and are served in a random one. */
  private static final class Council {
    final List<Seat> members = new ArrayList<>();
    final Map<Route, ArrayDeque<Runnable>> channels = new LinkedHashMap<>();
    final SplittableRandom random;

    Council(int size, long seed) {
      random = new SplittableRandom(seed);
      range(size).forEach(id -> members.add(new Seat(this, id)));
    }

    void joinAll() {
      members.forEach(member -> post(new Route(member.id, member.id), member::join));
    }

    /** Each notice takes a channel of its own, so it may overtake the dead member's messages. */
    void kill(int victim) {
      members.get(victim).dead = true;
      members.forEach(to -> post(new Route(-1 - victim, to.id), () -> to.learn(victim)));
    }

    void post(Route route, Runnable delivery) {
      channels.computeIfAbsent(route, unused -> new ArrayDeque<>()).add(delivery);
    }

    boolean deliverOne() {
      if (channels.isEmpty()) {
        return false;
      }
      Route route = List.copyOf(channels.keySet()).get(random.nextInt(channels.size()));
      Runnable delivery = channels.get(route).remove();
      if (channels.get(route).isEmpty()) {
        channels.remove(route);
      }
      if (!members.get(route.to()).dead) {
        delivery.run();
      }
      return true;
    }

    void deliverAll() {
      for (int steps = 0; deliverOne(); steps++) {
        if (steps > 100_000) {
          throw new AssertionError("the members never fall silent");
        }
      }
    }
  }

  private static final class Seat implements Consensus.Group {
    final Council council;
    final int id;
    final Consensus consensus = new Consensus(this);
    final List<Decision> decisions = new ArrayList<>();
    final Set<Integer> failed = new HashSet<>();
    int wanted = 1;
    boolean dead;

    Seat(Council council, int id) {
      this.council = council;
      this.id = id;
    }

    void join() {
      consensus.join(
          new Vote(id, Intent.AGREE, decisions.size(), council.random.nextBoolean(), 0, List.of()));
    }

    void learn(int victim) {
      failed.add(victim);
      consensus.advance();
    }

    @Override
    public void send(int to, ConsensusMessage message) {
      Seat target = council.members.get(to);
      council.post(
          new Route(id, to),
          () -> {
            if (!target.isFailed(id)) {
              target.consensus.onMessage(id, message);
            }
          });
    }

    @Override
    public void onDecision(Decision decision) {
      decisions.add(decision);
      if (decisions.size() < wanted) {
        council.post(new Route(id, id), this::join);
      }
    }

    @Override
    public int self() {
      return id;
    }

    @Override
    public int size() {
      return council.members.size();
    }

    @Override
    public boolean isFailed(int member) {
      return failed.contains(member);
    }

    @Override
    public boolean hasFailures() {
      return !failed.isEmpty();
    }
  }
}
