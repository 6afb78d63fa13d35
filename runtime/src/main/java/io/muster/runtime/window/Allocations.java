package io.muster.runtime.window;

import io.muster.runtime.data.Roots;
import io.muster.runtime.data.Span;
import io.muster.runtime.window.MemoryFiles.Address;
import java.io.Closeable;
import java.io.IOException;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * The {@link AllocatedMemory} that this process has made or mapped. It maps each file only once, so
 * two views of the same bytes have the same address. Thread-safe.
 *
 * <p>Nothing here unmaps or frees memory. The garbage collector does, once no buffer over it is
 * reachable, so a user's buffer is safe whatever has been closed. Mapped memory is outside the
 * heap, though, so it never prompts a collection. This class therefore adds up a <em>weight</em> of
 * bytes, mappings and descriptors, and {@link #collectIfDue} asks for a collection when that has
 * doubled, as the JDK does for direct buffers at their limit.
 */
final class Allocations {
  /** The growth in weight that never causes a collection. */
  private static final long SLACK_BYTES = 256 << 20;

  // Mappings and descriptors are scarce too, so each weighs as much as some memory.
  private static final long MAPPING_WEIGHT = 64 << 10;
  private static final long DESCRIPTOR_WEIGHT = 1 << 20;

  private static final int MAX_MAPPINGS = 16_384;
  private static final int MAX_DESCRIPTORS = 1024;

  private static final Map<Long, Entry> BY_ID = new HashMap<>();
  private static final ReferenceQueue<ByteBuffer> COLLECTED = new ReferenceQueue<>();
  private static int mappings;
  private static int descriptors;
  private static long mappedBytes;

  /** The least weight since the last collection that was asked for. */
  private static long floor;

  private static final class Entry extends WeakReference<ByteBuffer> {
    final long id;

    /** It is 0 for memory without a file, which the JDK accounts for. */
    final int mappedBytes;

    @Nullable Closeable descriptor;
    @Nullable Object owner;

    Entry(AllocatedMemory allocation) {
      super(allocation.root, COLLECTED);
      id = allocation.address().id();
      mappedBytes = allocation.address().hasFile() ? allocation.root.capacity() : 0;
    }
  }

  private Allocations() {}

  /** Returns memory that only this process can reach. */
  static AllocatedMemory allocatePrivate(int bytes) {
    ByteBuffer root = ByteBuffer.allocateDirect(AllocatedMemory.sizeFor(bytes));
    return add(AllocatedMemory.format(root, Address.withoutFile(newId()), bytes), null, null);
  }

  /** Returns memory that other processes can open until {@link #closeFilesOf} its owner. */
  static AllocatedMemory allocateShared(int bytes, MemoryFiles files, Object owner)
      throws IOException {
    checkRoom(true);
    MemoryFiles.Created file = files.create(newId(), AllocatedMemory.sizeFor(bytes));
    return add(
        AllocatedMemory.format(file.memory(), file.address(), bytes), file.descriptor(), owner);
  }

  private static long newId() {
    return ThreadLocalRandom.current().nextLong();
  }

  /** Returns null if the memory is gone, or out of this process's reach. */
  static @Nullable AllocatedMemory open(Address address, MemoryFiles files) {
    AllocatedMemory known = find(address.id());
    if (known != null || !address.hasFile()) {
      return known;
    }
    try {
      checkRoom(false);
      return add(new AllocatedMemory(files.open(address)), null, null);
    } catch (IOException outOfReach) {
      return null;
    }
  }

  /** Returns null unless that very buffer is the root of an allocation. */
  @SuppressWarnings("ReferenceEquality")
  static @Nullable AllocatedMemory of(ByteBuffer root) {
    if (root.capacity() < Long.BYTES) {
      return null;
    }
    AllocatedMemory known =
        find(root.duplicate().clear().order(ByteOrder.nativeOrder()).getLong(0));
    return known != null && known.root == root ? known : null;
  }

  /** Returns the ids of the allocations in which any part of a span lies. */
  static List<Long> idsOf(Span span) {
    List<Long> ids = new ArrayList<>();
    for (Object root : new Roots(span).all()) {
      AllocatedMemory allocation = root instanceof ByteBuffer buffer ? of(buffer) : null;
      if (allocation != null) {
        ids.add(allocation.address().id());
      }
    }
    return ids;
  }

  private static synchronized @Nullable AllocatedMemory find(long id) {
    Entry entry = BY_ID.get(id);
    ByteBuffer root = entry == null ? null : entry.get();
    return root == null ? null : new AllocatedMemory(root);
  }

  private static synchronized void checkRoom(boolean forDescriptor) throws IOException {
    forgetCollected();
    if (mappings >= MAX_MAPPINGS || (forDescriptor && descriptors >= MAX_DESCRIPTORS)) {
      throw new IOException(
          "this process shares %s allocations of its own, and maps %s in all"
              .formatted(descriptors, mappings));
    }
  }

  /** If another thread has mapped the same memory meanwhile, its mapping is the one to use. */
  private static synchronized AllocatedMemory add(
      AllocatedMemory allocation, @Nullable Closeable descriptor, @Nullable Object owner) {
    forgetCollected();
    long id = allocation.address().id();
    AllocatedMemory known = find(id);
    if (known != null) {
      return known;
    }
    Entry collected = BY_ID.get(id);
    Entry entry = new Entry(allocation);
    if (collected != null) {
      forget(collected);
    }
    entry.descriptor = descriptor;
    entry.owner = owner;
    BY_ID.put(id, entry);
    mappings += entry.mappedBytes > 0 ? 1 : 0;
    mappedBytes += entry.mappedBytes;
    descriptors += descriptor != null ? 1 : 0;
    return allocation;
  }

  /** Processes that have mapped those files keep them. No other can open them from now on. */
  @SuppressWarnings("ReferenceEquality")
  static synchronized void closeFilesOf(Object owner) {
    BY_ID.values().stream().filter(entry -> entry.owner == owner).forEach(Allocations::closeFile);
  }

  /** Never call it under the lock, since it may stop the JVM for a collection. */
  static void collectIfDue() {
    boolean unused = collectIfGrown(false);
  }

  /**
   * Asks for a collection if the weight has doubled, or if room is short and it has grown at all.
   * Tells whether it did. Never call it under the lock.
   */
  static boolean collectIfGrown(boolean roomIsShort) {
    synchronized (Allocations.class) {
      forgetCollected();
      floor = Math.min(floor, weight());
      if (weight() - floor <= (roomIsShort ? 0 : Math.max(SLACK_BYTES, floor))) {
        return false;
      }
      floor = weight();
    }
    System.gc();
    synchronized (Allocations.class) {
      // Cleared references reach the queue only some time after the collection.
      List<Entry> gone = BY_ID.values().stream().filter(entry -> entry.refersTo(null)).toList();
      gone.forEach(Allocations::forget);
      floor = weight();
    }
    return true;
  }

  private static long weight() {
    return mappedBytes + mappings * MAPPING_WEIGHT + descriptors * DESCRIPTOR_WEIGHT;
  }

  private static void forgetCollected() {
    for (Reference<?> entry; (entry = COLLECTED.poll()) != null; ) {
      forget((Entry) entry);
    }
  }

  private static void forget(Entry entry) {
    if (BY_ID.remove(entry.id, entry)) {
      mappings -= entry.mappedBytes > 0 ? 1 : 0;
      mappedBytes -= entry.mappedBytes;
      closeFile(entry);
    }
  }

  private static void closeFile(Entry entry) {
    Closeable descriptor = entry.descriptor;
    entry.descriptor = null;
    entry.owner = null;
    if (descriptor != null) {
      descriptors--;
      CloseHelper.quietClose(descriptor);
    }
  }
}
