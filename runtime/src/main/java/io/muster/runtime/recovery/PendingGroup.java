package io.muster.runtime.recovery;

import io.muster.runtime.group.Incarnation;
import io.muster.runtime.group.Member;
import java.util.ArrayList;
import java.util.List;

/**
 * The group that a spawn or a repair will make, before its newcomers are known.
 *
 * @param members with null in each place that a newcomer takes
 * @param ids for each such place, the id that the newcomer inherits, or {@link Spawner#FRESH_ID}
 */
public record PendingGroup(List<Member> members, List<Integer> ids) {
  /** A JVM started for a newcomer has one rank, whose first endpoint is known beforehand. */
  public List<Member> filledFrom(List<Spawner.Placement> placements) {
    return filledWith(
        placements.stream()
            .map(
                placed ->
                    new Member(
                        placed.id(), new Incarnation(placed.jvm(), 0), Member.FIRST_ENDPOINT))
            .toList());
  }

  public List<Member> filledWith(List<Member> newcomers) {
    List<Member> group = new ArrayList<>(members);
    for (int rank = 0, next = 0; rank < group.size(); rank++) {
      if (group.get(rank) == null) {
        Member newcomer = newcomers.get(next);
        int inherited = ids.get(next++);
        int id = inherited == Spawner.FRESH_ID ? newcomer.id() : inherited;
        group.set(rank, new Member(id, newcomer.incarnation(), newcomer.endpoint()));
      }
    }
    return List.copyOf(group);
  }
}
