package io.muster.runtime.run;

import io.muster.runtime.data.ScratchPool;
import io.muster.runtime.event.Driver;
import io.muster.runtime.group.Incarnation;
import io.muster.runtime.membership.Roster;
import io.muster.runtime.recovery.Spawner;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The live ranks of this JVM. */
public final class LocalRanks {
  /** Where the ids of the ranks spawned in an elastic job begin, far above those of its JVMs. */
  private static final int FIRST_ELASTIC_SPAWN = 1 << 30;

  private static final int ELASTIC_SERIES = 1 << 12;

  private final int jvm;
  private final Driver driver;
  private int ranksAtStart = 1;
  private final List<LocalRank> live = new ArrayList<>();
  private Map<Class<?>, Object> provided = Map.of();
  private int nextSlot;
  private int nextFreshId;
  private int freshIdStep = 1;

  LocalRanks(int jvm, Driver driver) {
    this.driver = driver;
    this.jvm = jvm;
  }

  /**
   * Creates a founder's ranks. For ranks that it spawns later, each founder takes ids from a series
   * that no other uses, so it need not ask the others.
   */
  void found(Roster roster) {
    begin(roster.idsOf(jvm), roster.foundingRanks() + jvm, roster.founders());
  }

  void join(List<Integer> ids) {
    begin(ids, FIRST_ELASTIC_SPAWN + jvm % ELASTIC_SERIES, ELASTIC_SERIES);
  }

  private void begin(List<Integer> ids, int firstFreshId, int step) {
    ranksAtStart = Math.max(1, ids.size());
    ids.forEach(id -> live.add(newRank(id)));
    nextFreshId = firstFreshId;
    freshIdStep = step;
  }

  List<Integer> ids() {
    return live.stream().map(LocalRank::id).toList();
  }

  @Nullable LocalRank withId(int id) {
    for (LocalRank rank : live) {
      if (rank.id == id) {
        return rank;
      }
    }
    return null;
  }

  /** Sets the local values that every rank begins with. Call it before there is any. */
  public void provide(Map<Class<?>, Object> values) {
    provided = values;
  }

  LocalRank create(boolean freshId) {
    int id = freshId ? nextFreshId : Spawner.FRESH_ID;
    nextFreshId += freshId ? freshIdStep : 0;
    return newRank(id);
  }

  private LocalRank newRank(int id) {
    return new LocalRank(
        new Incarnation(jvm, nextSlot++),
        id,
        provided,
        ranksAtStart > 1 ? driver.forRank() : driver,
        new ScratchPool(ranksAtStart));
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
