package io.muster.actors.membership;

import io.muster.runtime.membership.Roster;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Applies the {@link MajorityRule} for a node of the test kit, which has no cluster. The kit's
 * partitions are clean, so what this node's network reports can stand for the gossip.
 */
public final class StandInResolver {
  /**
   * For how many ticks a report of silence counts. While the silence lasts, the network repeats its
   * report within that time.
   */
  private static final int TICKS_KEPT = 3;

  private final int self;
  private final MajorityRule rule;
  private final Map<Integer, Integer> ticksLeft = new HashMap<>();

  public StandInResolver(int self, Duration silenceTimeout) {
    this.self = self;
    rule = new MajorityRule(self, silenceTimeout);
  }

  public Duration period() {
    return rule.period();
  }

  public void onSilence(int jvm) {
    ticksLeft.put(jvm, TICKS_KEPT);
  }

  public Optional<MajorityRule.Verdict> tick(Roster roster) {
    Set<Integer> voters = new HashSet<>(roster.serving().keySet());
    Set<Integer> joining = new HashSet<>(roster.live());
    joining.removeAll(voters);
    Set<Integer> heard = new HashSet<>(roster.live());
    heard.removeAll(ticksLeft.keySet());
    Set<MajorityRule.Complaint> complaints = new HashSet<>();
    ticksLeft.keySet().forEach(jvm -> complaints.add(new MajorityRule.Complaint(self, jvm)));
    ticksLeft.replaceAll((jvm, left) -> left - 1);
    ticksLeft.values().removeIf(left -> left == 0);
    return rule.tick(new Electorate(voters, joining), complaints, heard);
  }
}
