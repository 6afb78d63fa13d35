package io.muster.runtime.run;

import io.muster.runtime.communicator.Place;
import io.muster.runtime.recovery.Spawner;
import java.util.ArrayList;
import java.util.List;

/** The live ranks of this JVM. */
public final class Residents {
  private final int jvm;
  private final List<Resident> live = new ArrayList<>();
  private int nextSlot;
  private int nextFreshId;
  private int freshIdStep = 1;

  Residents(int jvm) {
    this.jvm = jvm;
  }

  /** Each founding JVM draws ids for newcomers from a series of its own, so it need ask nobody. */
  void found(Roster roster) {
    for (int id : roster.idsOf(jvm)) {
      live.add(new Resident(new Place(jvm, nextSlot++), id));
    }
    nextFreshId = roster.foundingRanks() + jvm;
    freshIdStep = roster.founders();
  }

  Resident create(boolean freshId) {
    int id = freshId ? nextFreshId : Spawner.FRESH_ID;
    nextFreshId += freshId ? freshIdStep : 0;
    return new Resident(new Place(jvm, nextSlot++), id);
  }

  void add(Resident resident) {
    live.add(resident);
  }

  void remove(Resident resident) {
    live.remove(resident);
  }

  public List<Resident> live() {
    return List.copyOf(live);
  }
}
