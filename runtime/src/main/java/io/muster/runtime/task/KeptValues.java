package io.muster.runtime.task;

import io.muster.runtime.control.Protocol;
import io.muster.runtime.event.Result;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.settings.Settings;
import java.lang.ref.SoftReference;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A cache of the large values of other members' events that this member has computed or been sent,
 * so that they need not be sent again. The values stay encoded, and each task decodes its own copy.
 *
 * <p>A value is named by its <em>owner</em>, the member that has the event, and by a key that the
 * owner never uses twice. The owner always has the value too, so the cache may drop any value at
 * any time. Past its bound it drops the values that were used longest ago, and the garbage
 * collector takes values before the heap runs out. The largest value does not count towards the
 * bound, so no value is too large to keep.
 *
 * <p>A value that is kept for long costs the collector more than sending it again would. So once
 * the cache has overflowed, it lowers its bound to twice the most bytes that were ever added
 * between two uses of one value. If a task then misses a value, the full bound applies again for
 * good.
 */
public final class KeptValues implements Protocol {
  /** The bound is so many times {@code muster.queue-bytes}. */
  private static final int QUEUES = 4;

  private static final int SMALLEST_FRACTION = 16;

  private final long boundBytes;
  private final Map<Name, Entry> byUse = new LinkedHashMap<>(16, 0.75f, true);
  private long keptBytes;
  private @Nullable Entry largest;
  private long lastKey;

  /** All the bytes that have been added so far, which serves as a clock. */
  private long addedBytes;

  private long neededBytes;
  private boolean hasOverflowed;

  record Name(int owner, long key) {}

  private static final class Entry extends SoftReference<Result> {
    final long bytes;
    long usedAt;

    Entry(Result value) {
      super(value);
      bytes = value.footprint();
    }
  }

  public KeptValues(Settings settings) {
    boundBytes = QUEUES * Math.min(settings.number(Setting.QUEUE_BYTES), Long.MAX_VALUE / QUEUES);
    neededBytes = boundBytes / SMALLEST_FRACTION;
  }

  /** Returns a new key, never 0, for one of this member's own tasks, values or user events. */
  long newKey() {
    return ++lastKey;
  }

  @Nullable Result get(Name name) {
    Entry entry = byUse.get(name);
    if (entry == null) {
      return null;
    }
    neededBytes = Math.min(boundBytes, Math.max(neededBytes, 2 * (addedBytes - entry.usedAt)));
    entry.usedAt = addedBytes;
    return entry.get();
  }

  /** Restores the full bound, because a task needs a value that the cache has dropped. */
  void onMiss() {
    neededBytes = boundBytes;
  }

  /** Adds a result to the cache, if the result is a large value. */
  void keep(int owner, long key, Result result) {
    if (!result.isLarge()) {
      return;
    }
    Entry entry = new Entry(result);
    Entry replaced = byUse.put(new Name(owner, key), entry);
    keptBytes += entry.bytes;
    addedBytes += entry.bytes;
    entry.usedAt = addedBytes;
    if (entry.bytes >= largestBytes()) {
      largest = entry;
    }
    if (replaced != null) {
      onDropped(replaced);
    }
    hasOverflowed |= keptBytes - largestBytes() > boundBytes;
    long limitBytes = hasOverflowed ? neededBytes : boundBytes;
    for (Iterator<Entry> oldest = byUse.values().iterator();
        keptBytes - largestBytes() > limitBytes; ) {
      Entry dropped = oldest.next();
      oldest.remove();
      onDropped(dropped);
    }
  }

  private long largestBytes() {
    return largest == null ? 0 : largest.bytes;
  }

  private void onDropped(Entry entry) {
    keptBytes -= entry.bytes;
    if (entry == largest) {
      findLargest();
    }
  }

  private void findLargest() {
    largest = byUse.values().stream().max(Comparator.comparingLong(e -> e.bytes)).orElse(null);
  }

  /**
   * Drops a dead owner's values, since a user event must fail with its creator even where its value
   * is known.
   */
  @Override
  public void onDeath(int rank) {
    byUse.keySet().removeIf(name -> name.owner() == rank);
    keptBytes = byUse.values().stream().mapToLong(entry -> entry.bytes).sum();
    findLargest();
  }

  @Override
  public void onEnd(RuntimeException cause) {
    byUse.clear();
    keptBytes = 0;
    largest = null;
  }
}
