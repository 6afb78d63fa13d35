package io.muster.runtime.resilient;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.MusterException;
import io.muster.Slice;
import io.muster.runtime.run.RankRun;
import io.muster.runtime.status.StatusTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The copies of states that one rank holds, its own and its wards'. An old checkpoint is dropped
 * only after a barrier has shown the new one complete, so at most two are held and one is whole.
 */
final class Checkpoints {
  static final long NONE = -1;

  private final RankRun rankRun;
  private final Map<Key, byte[]> copies = new HashMap<>();
  private int[] keepers = new int[0];
  private long completed = NONE;
  private int repairsWithoutProgress;

  record Key(long step, int rank) {}

  record Holdings(Keepers.Site site, List<Key> keys, long completed, int repairsWithoutProgress) {}

  Checkpoints(RankRun rankRun) {
    this.rankRun = rankRun;
  }

  /**
   * Collective: gets every rank its state at the last complete checkpoint, and returns its step.
   */
  long restore(Communicator comm) {
    int jvm = rankRun.incarnation().jvm();
    Keepers.Site site = new Keepers.Site(rankRun.engine().host().hostOf(jvm), jvm);
    List<Holdings> all =
        comm.allGatherObject(
            new Holdings(site, List.copyOf(copies.keySet()), completed, repairsWithoutProgress));
    keepers = Keepers.choose(all.stream().map(Holdings::site).toList());
    completed = all.stream().mapToLong(Holdings::completed).max().orElseThrow();
    repairsWithoutProgress =
        all.stream()
            .filter(h -> h.completed() == completed)
            .mapToInt(Holdings::repairsWithoutProgress)
            .max()
            .orElseThrow();

    TreeMap<Long, Map<Integer, Integer>> holders = new TreeMap<>();
    for (int holder = 0; holder < all.size(); holder++) {
      for (Key key : all.get(holder).keys()) {
        holders
            .computeIfAbsent(key.step(), step -> new HashMap<>())
            .merge(key.rank(), holder, (one, other) -> one == key.rank() ? one : other);
      }
    }
    for (Map.Entry<Long, Map<Integer, Integer>> checkpoint : holders.descendingMap().entrySet()) {
      if (checkpoint.getValue().size() == comm.size()) {
        long step = checkpoint.getKey();
        copies.keySet().removeIf(key -> key.step() != step);
        transfer(
            comm,
            step,
            rank -> Objects.requireNonNull(checkpoint.getValue().get(rank)),
            rank -> rank);
        return step;
      }
    }
    if (completed != NONE) {
      Map<Integer, Integer> left = holders.getOrDefault(completed, Map.of());
      List<Integer> lost =
          IntStream.range(0, comm.size()).filter(r -> !left.containsKey(r)).boxed().toList();
      // Whoever throws first revokes, which must not keep the reason from the others.
      comm.agree(false);
      throw new MusterException(
          "Resilient.run cannot go on: both copies of the state of %s at step %d are lost"
              .formatted(StatusTable.ranks(lost), completed));
    }
    copies.clear();
    return NONE;
  }

  @Nullable Object state(Communicator comm, long step) {
    return rankRun.decode(Objects.requireNonNull(copies.get(new Key(step, comm.rank()))));
  }

  /** Collective. */
  void save(Communicator comm, long step, @Nullable Object state) {
    copies.computeIfAbsent(new Key(step, comm.rank()), key -> rankRun.encode(state));
    transfer(comm, step, rank -> rank, rank -> keepers[rank]);
    comm.barrier();
    copies.keySet().removeIf(key -> key.step() != step);
    if (step > completed) {
      completed = step;
      repairsWithoutProgress = 0;
    }
  }

  /** Moves a copy of each rank's state from one member to another, where they differ. */
  private void transfer(Communicator comm, long step, IntUnaryOperator from, IntUnaryOperator to) {
    List<Event<Void>> sends = new ArrayList<>();
    for (int rank = 0; rank < comm.size(); rank++) {
      if (from.applyAsInt(rank) == comm.rank() && to.applyAsInt(rank) != comm.rank()) {
        byte[] copy = Objects.requireNonNull(copies.get(new Key(step, rank)));
        sends.add(comm.sendAsync(Slice.of(copy), to.applyAsInt(rank), rank));
      }
    }
    for (int rank = 0; rank < comm.size(); rank++) {
      if (to.applyAsInt(rank) == comm.rank() && from.applyAsInt(rank) != comm.rank()) {
        byte[] copy = new byte[(int) comm.probe(from.applyAsInt(rank), rank).length()];
        comm.receive(Slice.of(copy), from.applyAsInt(rank), rank);
        copies.put(new Key(step, rank), copy);
      }
    }
    Event.all(sends).await();
  }

  int repairsWithoutProgress() {
    return repairsWithoutProgress;
  }

  void countRepair() {
    repairsWithoutProgress++;
  }
}
