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
      TestNetwork network = new TestNetwork(size, size);
      network.joinAll();
      network.deliverAll();
      for (TestMember member : network.members) {
        assertThat(member.decisions).hasSize(1);
        assertThat(voters(member.decisions.get(0))).isEqualTo(range(size));
      }
    }
  }

  @Test
  void nobodyDecidesWhileALiveMemberHasNotVoted() {
    TestNetwork network = new TestNetwork(5, 0);
    network.members.subList(0, 4).forEach(TestMember::join);
    network.deliverAll();
    assertThat(network.members).allMatch(member -> member.decisions.isEmpty());
    assertThat(network.members.get(4).consensus.isWanted()).isTrue();

    network.kill(4);
    network.deliverAll();
    assertThat(network.members.subList(0, 4))
        .allMatch(member -> member.decisions.get(0).failed().equals(List.of(4)));
  }

  @Test
  void aSuccessorDecidesWhatTheDeadRootDecidedAndToldNobody() {
    TestNetwork network = new TestNetwork(5, 0);
    network.joinAll();
    TestMember root = network.members.get(0);
    while (root.decisions.isEmpty()) {
      assertThat(network.deliverOne()).isTrue();
    }
    network.kill(0);
    network.channels.keySet().removeIf(route -> route.from() == 0);
    network.deliverAll();
    for (TestMember member : network.members) {
      assertThat(voters(member.decisions.get(0))).isEqualTo(range(5));
      assertThat(member.decisions.get(0).failed()).isEmpty();
    }
  }

  @Test
  void allWhoDecideAgreeAndAllSurvivorsDecideWhoeverDiesAtWhateverStep() {
    int agreements = 3;
    for (int seed = 0; seed < 2000; seed++) {
      int size = 2 + seed % 11;
      TestNetwork network = new TestNetwork(size, seed);
      network.members.forEach(member -> member.wanted = agreements);
      network.joinAll();
      for (int deaths = network.random.nextInt(size); deaths > 0; deaths--) {
        for (int steps = network.random.nextInt(6 * size); steps > 0; steps--) {
          network.deliverOne();
        }
        List<TestMember> live = network.members.stream().filter(member -> !member.dead).toList();
        network.kill(live.get(network.random.nextInt(2) * network.random.nextInt(live.size())).id);
      }
      network.deliverAll();

      TestMember witness = network.members.stream().filter(m -> !m.dead).findFirst().orElseThrow();
      for (TestMember member : network.members) {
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

  @Test
  void afterDeathsNoMemberSendsMoreThanAFewMessagesHoweverLargeTheGroup() {
    TestNetwork network = new TestNetwork(500, 1);
    List.of(0, 1, 250).forEach(network::kill);
    network.deliverAll();
    network.joinAll();
    network.deliverAll();

    assertThat(network.members)
        .filteredOn(member -> !member.dead)
        .allMatch(member -> member.decisions.get(0).failed().equals(List.of(0, 1, 250)))
        .as("two messages up, and three to each child")
        .allMatch(member -> member.sent <= 8);
  }

  private static List<Integer> voters(Decision decision) {
    return decision.votes().stream().map(Vote::member).toList();
  }

  private static List<Integer> range(int size) {
    return IntStream.range(0, size).boxed().toList();
  }

  private record Route(int from, int to) {}

  /** Members joined by channels that keep their own order, and are served in a random one. */
  private static final class TestNetwork {
    final List<TestMember> members = new ArrayList<>();
    final Map<Route, ArrayDeque<Runnable>> channels = new LinkedHashMap<>();
    final SplittableRandom random;

    TestNetwork(int size, long seed) {
      random = new SplittableRandom(seed);
      range(size).forEach(id -> members.add(new TestMember(this, id)));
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

  private static final class TestMember implements Consensus.Group {
    final TestNetwork network;
    final int id;
    final Consensus consensus = new Consensus(this);
    final List<Decision> decisions = new ArrayList<>();
    final Set<Integer> failed = new HashSet<>();
    int wanted = 1;
    int sent;
    boolean dead;

    TestMember(TestNetwork network, int id) {
      this.network = network;
      this.id = id;
    }

    void join() {
      consensus.join(
          new Vote(id, Intent.AGREE, decisions.size(), network.random.nextBoolean(), 0, List.of()));
    }

    void learn(int victim) {
      failed.add(victim);
      consensus.advance();
    }

    @Override
    public void send(int to, ConsensusMessage message) {
      sent++;
      TestMember target = network.members.get(to);
      network.post(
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
        network.post(new Route(id, id), this::join);
      }
    }

    @Override
    public int self() {
      return id;
    }

    @Override
    public int size() {
      return network.members.size();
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
