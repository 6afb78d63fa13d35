package io.muster.runtime.run;

import io.muster.runtime.group.Incarnation;
import io.muster.runtime.group.Roster;
import io.muster.runtime.recovery.Spawner;
import java.util.ArrayList;
import java.util.List;

/** The live ranks of this JVM. */
public final class LocalRanks {
  private final int jvm;
  private final List<LocalRank> live = new ArrayList<>();
  private int nextSlot;
  private int nextFreshId;
  private int freshIdStep = 1;

  LocalRanks(int jvm) {
    this.jvm = jvm;
  }

  /** Each founding JVM draws ids for newcomers from a series of its own, so it need ask nobody. */
  void found(Roster roster) {
    for (int id : roster.idsOf(jvm)) {
      live.add(new LocalRank(new Incarnation(jvm, nextSlot++), id));
    }
    nextFreshId = roster.foundingRanks() + jvm;
    freshIdStep = roster.founders();
  }

  LocalRank create(boolean freshId) {
    int id = freshId ? nextFreshId : Spawner.FRESH_ID;
    nextFreshId += freshId ? freshIdStep : 0;
    return new LocalRank(new Incarnation(jvm, nextSlot++), id);
  }

  void add(LocalRank localRank) {
    live.add(localRank);
  }

  void remove(LocalRank localRank) {
    live.remove(localRank);
  }

  public List<LocalRank> live() {
    return List.copyOf(live);
  }
}
