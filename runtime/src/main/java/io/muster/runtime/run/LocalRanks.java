package io.muster.runtime.run;

import io.muster.runtime.group.Incarnation;
import io.muster.runtime.group.Roster;
import io.muster.runtime.recovery.Spawner;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The live ranks of this JVM. */
public final class LocalRanks {
  private final int jvm;
  private final List<LocalRank> live = new ArrayList<>();
  private Map<Class<?>, Object> provided = Map.of();
  private int nextSlot;
  private int nextFreshId;
  private int freshIdStep = 1;

  LocalRanks(int jvm) {
    this.jvm = jvm;
  }

  /** Each founding JVM draws ids for newcomers from a series of its own, so it need ask nobody. */
  void found(Roster roster) {
    for (int id : roster.idsOf(jvm)) {
      live.add(new LocalRank(new Incarnation(jvm, nextSlot++), id, provided));
    }
    nextFreshId = roster.foundingRanks() + jvm;
    freshIdStep = roster.founders();
  }

  /** Sets the local values that every rank begins with. Call it before there is any. */
  public void provide(Map<Class<?>, Object> values) {
    provided = values;
  }

  LocalRank create(boolean freshId) {
    int id = freshId ? nextFreshId : Spawner.FRESH_ID;
    nextFreshId += freshId ? freshIdStep : 0;
    return new LocalRank(new Incarnation(jvm, nextSlot++), id, provided);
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
