package io.muster.examples.nas;

import io.muster.Communicator;
import io.muster.Op;
import io.muster.Slice;
import java.util.Arrays;

/**
 * Sorts integers across ranks. The keys fall into buckets by their leading bits, each rank gets a
 * range of buckets, and then sorts its own keys by counting. The buffers serve for every sort.
 */
final class BucketSort {
  private static final int BUCKETS = 1024;

  private final Communicator world;
  private final int totalKeys;
  private final int shift;
  private final int[] counts;
  private int[] outgoing = {};

  /** Begins with this rank's share of the sorted keys, which has {@link #length} of them. */
  private int[] sorted = {};

  private int length;

  /** The keys of that share are at least {@code lowest}, and less than {@code beyond}. */
  private int lowest;

  private int beyond;

  /** Every key is less than {@code maxKey}, which is a power of two. */
  BucketSort(Communicator world, int totalKeys, int maxKey) {
    this.world = world;
    this.totalKeys = totalKeys;
    this.shift = Integer.numberOfTrailingZeros(maxKey / BUCKETS);
    this.counts = new int[maxKey];
  }

  /** Collective: sorts the keys that the ranks have together. */
  void run(int[] keys) {
    int[] here = countBuckets(keys, shift);
    int[] everywhere = new int[BUCKETS];
    world.allReduce(Slice.of(here), Slice.of(everywhere), Op.SUM);
    int[] sendCounts = shareOut(here, everywhere);
    outgoing = outgoing.length == keys.length ? outgoing : new int[keys.length];
    orderByBucket(keys, shift, here, outgoing);

    int[] receiveCounts = new int[world.size()];
    world.allToAll(Slice.of(sendCounts), Slice.of(receiveCounts));
    length = Arrays.stream(receiveCounts).sum();
    // With some room to spare, since the shares change a little from one sort to the next.
    sorted = sorted.length >= length ? sorted : new int[length + length / 64];
    world.allToAll(Slice.of(outgoing), sendCounts, Slice.of(sorted, 0, length), receiveCounts);

    Arrays.fill(counts, lowest, beyond, 0);
    countKeys(sorted, length, counts);
    writeInOrder(counts, lowest, beyond, sorted);
  }

  private static int[] countBuckets(int[] keys, int shift) {
    int[] sizes = new int[BUCKETS];
    for (int key : keys) {
      sizes[key >> shift]++;
    }
    return sizes;
  }

  /** Cuts the buckets into about equal shares, and returns how many keys go to each rank. */
  private int[] shareOut(int[] here, int[] everywhere) {
    int[] sendCounts = new int[world.size()];
    long before = 0;
    lowest = 0;
    beyond = 0;
    for (int bucket = 0; bucket < BUCKETS; bucket++) {
      int owner = (int) Math.min(world.size() - 1, before * world.size() / totalKeys);
      sendCounts[owner] += here[bucket];
      lowest = owner < world.rank() ? (bucket + 1) << shift : lowest;
      beyond = owner <= world.rank() ? (bucket + 1) << shift : beyond;
      before += everywhere[bucket];
    }
    return sendCounts;
  }

  private static void orderByBucket(int[] keys, int shift, int[] sizes, int[] into) {
    int[] free = new int[BUCKETS];
    for (int bucket = 1; bucket < BUCKETS; bucket++) {
      free[bucket] = free[bucket - 1] + sizes[bucket - 1];
    }
    for (int key : keys) {
      into[free[key >> shift]++] = key;
    }
  }

  private static void countKeys(int[] keys, int length, int[] counts) {
    for (int i = 0; i < length; i++) {
      counts[keys[i]]++;
    }
  }

  private static void writeInOrder(int[] counts, int lowest, int beyond, int[] into) {
    for (int key = lowest, at = 0; key < beyond; at += counts[key++]) {
      Arrays.fill(into, at, at + counts[key], key);
    }
  }

  /** Collective: returns how many keys of the last sort, on all ranks, are less than this one. */
  long countBelow(long key) {
    int low = 0;
    int high = length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (sorted[middle] < key) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return world.allReduce((long) low, Op.SUM);
  }

  /** Collective: tells whether the last sort left all the keys in order. */
  boolean isOrderedAcrossRanks() {
    // A scan, unlike a message to the next rank, also reaches past ranks that hold no keys.
    int[] largestBefore = {length == 0 ? 0 : sorted[length - 1]};
    world.exclusiveScan(Slice.of(largestBefore), Op.MAX);
    int previous = world.rank() == 0 ? 0 : largestBefore[0];
    long inOrder = 0;
    for (int i = 0; i < length; i++) {
      inOrder += sorted[i] >= previous ? 1 : 0;
      previous = sorted[i];
    }
    return world.allReduce(inOrder, Op.SUM) == totalKeys;
  }
}
