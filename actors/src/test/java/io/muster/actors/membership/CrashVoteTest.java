package io.muster.actors.membership;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.runtime.membership.MembershipMessage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CrashVoteTest {
  private final List<CrashVote> jvms = new ArrayList<>();
  private final Queue<Runnable> due = new ArrayDeque<>();
  private final Set<String> evictions = new HashSet<>();
  private BiPredicate<Integer, Integer> connects = (from, to) -> true;
  private long nowNanos;

  private void start(int count) {
    Set<Integer> all = IntStream.range(0, count).boxed().collect(Collectors.toSet());
    for (int jvm = 0; jvm < count; jvm++) {
      jvms.add(new CrashVote(jvm, hostOf(jvm)));
      jvms.get(jvm).onElectorate(new Electorate(all, Set.of()));
    }
  }

  private CrashVote.Host hostOf(int self) {
    return new CrashVote.Host() {
      @Override
      public void check(int jvm) {
        due.add(() -> jvms.get(self).onChecked(jvm, connects.test(self, jvm), nowNanos));
      }

      @Override
      public void send(int jvm, MembershipMessage message) {
        if (connects.test(self, jvm) && message instanceof MembershipMessage.CheckPort ask) {
          due.add(() -> jvms.get(jvm).check(ask.jvm()));
        } else if (connects.test(self, jvm)) {
          int suspect = ((MembershipMessage.PortClosed) message).jvm();
          due.add(() -> jvms.get(jvm).onPortClosed(self, suspect, nowNanos));
        }
      }

      @Override
      public void evict(int jvm, Set<Integer> witnesses) {
        evictions.add(self + " evicts " + jvm);
      }
    };
  }

  private void breakLink(int at, int to) {
    jvms.get(at).check(to);
    while (!due.isEmpty()) {
      due.remove().run();
    }
  }

  @Test
  void oneBrokenLinkIsEnoughForAMajorityToFindThatTheLowestJvmHasCrashed() {
    start(5);
    connects = (from, to) -> to != 0;
    breakLink(4, 0);
    assertThat(evictions).containsExactly("1 evicts 0");
  }

  @Test
  void aResetAloneEvictsNobody() {
    start(2);
    breakLink(0, 1);
    assertThat(evictions).isEmpty();
  }

  @Test
  void aFirewallBetweenTwoJvmsEvictsNeither() {
    start(3);
    connects = (from, to) -> from == 1 || to == 1;
    breakLink(0, 2);
    breakLink(2, 0);
    assertThat(evictions).isEmpty();
  }

  @Test
  void onlyTheMajorityOfAPartitionThatRejectsEvicts() {
    start(4);
    connects = (from, to) -> (from % 3 == 0) == (to % 3 == 0);
    IntStream.range(0, 16).forEach(pair -> breakLink(pair / 4, pair % 4));
    assertThat(evictions).containsExactlyInAnyOrder("0 evicts 1", "0 evicts 2");
  }

  @Test
  void failuresThatLieFarApartDoNotAddUp() {
    start(3);
    for (int witness : List.of(0, 1)) {
      connects = (from, to) -> from != witness || to != 2;
      breakLink(witness, 2);
      nowNanos += 2 * CrashVote.LIFETIME.toNanos();
    }
    assertThat(evictions).isEmpty();
  }
}
