package io.muster.mpi.core;

import io.muster.Slice;
import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/**
 * The last {@value #ENTRIES} slices that were made for one datatype, over a buffer or with gaps.
 * Making such a slice can take longer than sending it, and programs use a datatype on the same few
 * places at every step. The entries are held weakly, so a datatype keeps no array alive. Threads
 * use this without a lock, since a race can only make a lookup miss.
 */
final class LastView {
  private static final int ENTRIES = 8;

  private record Entry(Object storage, long origin, int count, Slice slice) {}

  private final @Nullable WeakReference<?>[] entries = new WeakReference<?>[ENTRIES];
  private int next;

  @SuppressWarnings("ReferenceEquality") // Buffers are equal if their contents are.
  @Nullable Slice find(Object storage, long origin, int count) {
    for (WeakReference<?> reference : entries) {
      if (reference != null
          && reference.get() instanceof Entry entry
          && entry.storage == storage
          && entry.origin == origin
          && entry.count == count) {
        return entry.slice;
      }
    }
    return null;
  }

  void keep(Object storage, long origin, int count, Slice slice) {
    int slot = next;
    next = (slot + 1) % ENTRIES;
    entries[slot] = new WeakReference<>(new Entry(storage, origin, count, slice));
  }
}
