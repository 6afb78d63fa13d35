package io.muster.actors.membership;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.actors.membership.MajorityRule.Complaint;
import io.muster.actors.membership.MajorityRule.Evict;
import io.muster.actors.membership.MajorityRule.Leave;
import io.muster.actors.membership.MajorityRule.Verdict;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MajorityRuleTest {
  private static final Duration SILENCE = Duration.ofSeconds(15);

  private static Set<Integer> upTo(int count) {
    return IntStream.range(0, count).boxed().collect(Collectors.toSet());
  }

  private static Electorate voters(int count) {
    return new Electorate(upTo(count), Set.of());
  }

  /** Returns the verdicts that the members who have seen this gossip reach, by member. */
  private static Map<Integer, Verdict> verdicts(
      Electorate electorate, Set<Complaint> complaints, Set<Integer> seenBy) {
    Map<Integer, Verdict> verdicts = new TreeMap<>();
    for (int member : seenBy) {
      MajorityRule rule = new MajorityRule(member, SILENCE);
      IntStream.range(0, 60)
          .mapToObj(tick -> rule.tick(electorate, complaints, seenBy))
          .flatMap(Optional::stream)
          .findFirst()
          .ifPresent(verdict -> verdicts.put(member, verdict));
    }
    return verdicts;
  }

  private static Map<Integer, Verdict> onSide(Electorate electorate, Set<Integer> side) {
    Set<Complaint> complaints = new HashSet<>();
    for (int other : electorate.everyone()) {
      if (!side.contains(other)) {
        side.forEach(member -> complaints.add(new Complaint(member, other)));
      }
    }
    return verdicts(electorate, complaints, side);
  }

  @Test
  void theLowestOfTheLargerSideEvictsTheOtherWhoseMembersLeave() {
    assertThat(onSide(voters(5), Set.of(2, 3, 4))).isEqualTo(Map.of(2, new Evict(Set.of(0, 1))));
    Leave leave = new Leave(Set.of(2, 3, 4));
    assertThat(onSide(voters(5), Set.of(0, 1))).isEqualTo(Map.of(0, leave, 1, leave));
  }

  @Test
  void aTieGoesToTheSideOfTheLowestMember() {
    assertThat(onSide(voters(4), Set.of(0, 3))).isEqualTo(Map.of(0, new Evict(Set.of(1, 2))));
    assertThat(onSide(voters(4), Set.of(1, 2)).values()).containsOnly(new Leave(Set.of(0, 3)));
  }

  @Test
  void aNewcomerNeitherCostsItsSideTheMajorityNorGivesItOne() {
    Electorate electorate = new Electorate(Set.of(0, 1), Set.of(2));
    assertThat(onSide(electorate, Set.of(0, 2))).isEqualTo(Map.of(0, new Evict(Set.of(1))));
    assertThat(onSide(electorate, Set.of(1, 2)).values()).containsOnly(new Leave(Set.of(0)));
  }

  @Test
  void silentNewcomersCannotOutnumberTheOnlyVoter() {
    assertThat(onSide(new Electorate(Set.of(0), Set.of(1, 2)), Set.of(0)))
        .isEqualTo(Map.of(0, new Evict(Set.of(1, 2))));
  }

  @Test
  void oneBrokenPathCostsOnlyItsYoungerEnd() {
    assertThat(verdicts(voters(3), Set.of(new Complaint(0, 2), new Complaint(2, 0)), upTo(3)))
        .isEqualTo(Map.of(0, new Evict(Set.of(2)), 2, new Leave(Set.of(0))));
  }

  @Test
  void aMemberThatHasFoundOnlyAFewOfTheOthersSilentDoesNotTakeTheRestForItsSide() {
    assertThat(verdicts(voters(20), Set.of(new Complaint(0, 1)), Set.of(0))).isEmpty();
  }

  @Test
  void theComplaintOfAMemberThatHasSinceStoppedCostsNobody() {
    assertThat(verdicts(voters(3), Set.of(new Complaint(0, 2)), Set.of(1, 2))).isEmpty();
  }

  /** Returns member 1's first verdict, when member 0 is down and 1 to {@code last} are up. */
  private static Optional<Verdict> withMemberZeroDown(
      int last, Set<Complaint> complaints, Set<Integer> seenBy) {
    Set<Integer> up = IntStream.rangeClosed(1, last).boxed().collect(Collectors.toSet());
    Electorate electorate = new Electorate(up, Set.of(0));
    MajorityRule rule = new MajorityRule(1, SILENCE);
    return IntStream.range(0, 60)
        .mapToObj(tick -> rule.tick(electorate, complaints, seenBy, Set.of(0)))
        .flatMap(Optional::stream)
        .findFirst();
  }

  @Test
  void complaintsByOrAboutAMemberThatIsDownCostNobody() {
    assertThat(withMemberZeroDown(3, Set.of(new Complaint(0, 3)), Set.of(0, 1, 2))).isEmpty();
    assertThat(withMemberZeroDown(3, Set.of(new Complaint(1, 0)), Set.of(1, 2, 3))).isEmpty();
  }

  @Test
  void aSideThatAMemberThatIsDownKeepsFromEvictingLeavesInsteadOfWaiting() {
    assertThat(withMemberZeroDown(2, Set.of(new Complaint(1, 2)), Set.of(1)))
        .contains(new Leave(Set.of(0, 2)));
  }

  @Test
  void aMajorityStillEvictsWhileAMemberIsDown() {
    assertThat(withMemberZeroDown(4, Set.of(new Complaint(1, 4)), Set.of(1, 2, 3)))
        .contains(new Evict(Set.of(0, 4)));
  }

  @Test
  void aSilenceThatKeepsEndingInTimeCostsNobody() {
    MajorityRule rule = new MajorityRule(1, SILENCE);
    for (int tick = 0; tick < 100; tick++) {
      Set<Complaint> complaints = tick % 6 == 0 ? Set.of() : Set.of(new Complaint(1, 0));
      assertThat(rule.tick(voters(2), complaints, Set.of(1))).isEmpty();
    }
  }

  /** Each side may or may not have heard that the newcomers are up. */
  @Test
  void twoSidesNeverBothGoOnThoughTheyDisagreeOnWhoIsUp() {
    int won = 0;
    for (int seed = 0; seed < 1000; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      int old = 1 + random.nextInt(5);
      Set<Integer> all = upTo(old + random.nextInt(4));
      Set<Integer> newcomers = new HashSet<>(all);
      newcomers.removeAll(upTo(old));
      int winners = 0;
      for (Set<Integer> side :
          all.stream()
              .collect(
                  Collectors.partitioningBy(member -> random.nextBoolean(), Collectors.toSet()))
              .values()) {
        boolean promoted = random.nextBoolean() && side.stream().anyMatch(member -> member < old);
        Electorate electorate =
            promoted ? voters(all.size()) : new Electorate(upTo(old), newcomers);
        winners +=
            onSide(electorate, side).values().stream().anyMatch(Evict.class::isInstance) ? 1 : 0;
      }
      assertThat(winners).as("seed %d", seed).isLessThan(2);
      won += winners;
    }
    assertThat(won).isGreaterThan(500);
  }
}
