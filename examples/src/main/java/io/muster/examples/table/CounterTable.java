package io.muster.examples.table;

import io.muster.Communicator;
import io.muster.Op;
import io.muster.Region;
import io.muster.Slice;
import io.muster.Window;
import java.util.List;

/**
 * A hash table of counters that is spread over all ranks' memory. Any rank reads and writes any
 * entry without a lock, and without the rank that holds it taking part.
 *
 * <p>A slot is two longs, a key and its count. A key claims the first free slot from its hash on
 * with one atomic exchange, and keeps it for good; so all ranks find the same slot for it.
 */
final class CounterTable implements AutoCloseable {
  private static final long FREE = 0;

  private final Window window;
  private final List<Region> regions;
  private final long slots;

  /** Collective: makes an empty table. It does not grow. */
  CounterTable(Communicator world, int slotsPerRank) {
    window = world.newWindow();
    regions = world.allGatherObject(window.attach(Slice.of(new long[2 * slotsPerRank])));
    slots = (long) slotsPerRank * world.size();
  }

  /** Adds to the count of a key, which is not 0. Others see it after the next {@link #fence}. */
  void add(long key, long amount) {
    for (long probe = 0; probe < slots; probe++) {
      long slot = slot(key, probe);
      long holder = window.compareAndExchange(FREE, key, region(slot), offset(slot)).await();
      if (holder == FREE || holder == key) {
        window.accumulate(Slice.of(new long[] {amount}), region(slot), offset(slot) + 1, Op.SUM);
        return;
      }
    }
    throw new IllegalStateException("all " + slots + " slots are taken; make a larger table");
  }

  /** Returns the count of a key, or 0 if it has none. */
  long get(long key) {
    long[] entry = new long[2];
    for (long probe = 0; probe < slots; probe++) {
      long slot = slot(key, probe);
      window.get(region(slot), offset(slot), Slice.of(entry)).await();
      if (entry[0] == FREE || entry[0] == key) {
        return entry[1];
      }
    }
    return 0;
  }

  /** Collective: waits until every rank's operations so far have taken effect. */
  void fence() {
    window.fence();
  }

  /** Takes this rank's slots away, so {@link #fence} first if others may still need them. */
  @Override
  public void close() {
    window.close();
  }

  private long slot(long key, long probe) {
    if (key == FREE) {
      throw new IllegalArgumentException("key 0 marks a free slot; use any other");
    }
    return (((key * 0x9E3779B97F4A7C15L) >>> 24) + probe) % slots;
  }

  private Region region(long slot) {
    return regions.get((int) (slot % regions.size()));
  }

  private long offset(long slot) {
    return 2 * (slot / regions.size());
  }
}
