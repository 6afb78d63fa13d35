package io.muster.runtime.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class QuorumTest {
  @Test
  void theLargerSideCarries() {
    Electorate job = new Electorate(5, 0);
    job.split(Set.of(0, 1), Set.of(2, 3, 4));
    assertThat(job.carried()).containsExactly(2, 3, 4);
  }

  @Test
  void aTieGoesToTheSideOfTheLowestJvm() {
    Electorate job = new Electorate(4, 0);
    job.split(Set.of(0, 3), Set.of(1, 2));
    assertThat(job.carried()).containsExactly(0, 3);
  }

  @Test
  void theDeadCountOnNeitherSide() {
    Electorate job = new Electorate(5, 0);
    job.bury(0);
    job.bury(1);
    job.split(Set.of(2), Set.of(3, 4));
    assertThat(job.carried()).containsExactly(3, 4);
  }

  @Test
  void aThirdThatReachesBothSidesBacksExactlyOne() {
    Set<Integer> winners = new TreeSet<>();
    for (int seed = 0; seed < 20; seed++) {
      Electorate job = new Electorate(3, seed);
      job.split(Set.of(0), Set.of(2));
      assertThat(job.carried()).hasSize(1);
      winners.addAll(job.carried());
    }
    assertThat(winners).containsExactly(0, 2);
  }

  @Test
  void aConsentToAnEarlierAttemptDoesNotCount() {
    List<MembershipMessage> sent = new ArrayList<>();
    Quorum quorum = new Quorum(0, Set.of(0, 1, 2, 3, 4), (to, message) -> sent.add(message));
    quorum.propose(Set.of(4));
    int first = ((MembershipMessage.Exclude) sent.get(0)).attempt();
    assertThat(quorum.propose(Set.of(4))).isFalse();
    assertThat(quorum.propose(Set.of(3))).isTrue();
    quorum.onApprove(1, new MembershipMessage.Approve(first));
    quorum.onApprove(2, new MembershipMessage.Approve(first));
    assertThat(quorum.isCarried()).isFalse();
    assertThat(quorum.undecided()).containsExactly(3, 4);
  }

  @Test
  void twoJvmsNeverBothCarryAgainstEachOtherHoweverTheLinksAreCut() {
    int contested = 0;
    for (int seed = 0; seed < 3000; seed++) {
      int size = 2 + seed % 6;
      Electorate job = new Electorate(size, seed);
      if (size > 2 && seed % 5 == 0) {
        job.bury(job.random.nextInt(size));
      }
      for (int cuts = 1 + job.random.nextInt(2 * size); cuts > 0; cuts--) {
        job.cut(job.random.nextInt(size), job.random.nextInt(size));
      }
      job.settle();
      for (List<Integer> exclusion : job.exclusions) {
        assertThat(job.exclusions.contains(List.of(exclusion.get(1), exclusion.get(0))))
            .as("seed %d: JVMs %s go on without each other", seed, exclusion)
            .isFalse();
      }
      contested += job.exclusions.isEmpty() ? 0 : 1;
    }
    assertThat(contested).isGreaterThan(1000);
  }

  /** Suspicions arise and signals arrive in a random order, even across a link that is suspect. */
  private static final class Electorate {
    final SplittableRandom random;

    /** Each pair is a JVM and one that it was at some moment free to go on without. */
    final Set<List<Integer>> exclusions = new HashSet<>();

    private final Map<Integer, Quorum> quorums = new TreeMap<>();
    private final List<Runnable> due = new ArrayList<>();

    Electorate(int size, long seed) {
      random = new SplittableRandom(seed);
      Set<Integer> jvms = IntStream.range(0, size).boxed().collect(Collectors.toSet());
      for (int jvm : jvms) {
        quorums.put(
            jvm, new Quorum(jvm, jvms, (to, message) -> due.add(() -> deliver(jvm, to, message))));
      }
    }

    void bury(int jvm) {
      quorums.remove(jvm);
      quorums.values().forEach(quorum -> quorum.onDeath(jvm));
    }

    void split(Set<Integer> one, Set<Integer> other) {
      one.forEach(jvm -> quorums.get(jvm).propose(other));
      other.forEach(jvm -> quorums.get(jvm).propose(one));
      settle();
    }

    void cut(int one, int other) {
      if (one != other && quorums.containsKey(one) && quorums.containsKey(other)) {
        due.add(() -> quorums.get(one).propose(Set.of(other)));
        due.add(() -> quorums.get(other).propose(Set.of(one)));
      }
    }

    void settle() {
      while (!due.isEmpty()) {
        due.remove(random.nextInt(due.size())).run();
        for (int jvm : carried()) {
          quorums.get(jvm).undecided().forEach(silent -> exclusions.add(List.of(jvm, silent)));
        }
      }
    }

    List<Integer> carried() {
      return quorums.keySet().stream().filter(jvm -> quorums.get(jvm).isCarried()).toList();
    }

    private void deliver(int from, int to, MembershipMessage message) {
      if (message instanceof MembershipMessage.Exclude exclude) {
        quorums.get(to).onExclude(from, exclude);
      } else {
        quorums.get(to).onApprove(from, (MembershipMessage.Approve) message);
      }
    }
  }
}
