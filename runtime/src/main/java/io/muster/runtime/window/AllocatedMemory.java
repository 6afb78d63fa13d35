package io.muster.runtime.window;

import io.muster.runtime.window.MemoryFiles.Address;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Memory from {@code Window.allocate}, behind a header that the user cannot reach. The header holds
 * the memory's address, its {@link Gate}, and a table that says which regions of it are attached.
 * An attached region has a slot of that table, which holds a stamp that no other region ever gets.
 *
 * <p>All state is in the memory itself, so any number of these objects, in any process, may stand
 * for one allocation. Thread-safe.
 */
final class AllocatedMemory {
  private static final int ID = 0;
  private static final int PID = 1;
  private static final int DESCRIPTOR = 2;
  private static final int SLOT_COUNT = 3;
  private static final int LAST_STAMP = 4;

  // These three lie 128 bytes apart, so that each has cache lines to itself.
  private static final int GATE = 16;
  static final int LOCK_WORD = 32;
  private static final int SLOTS = 48;

  private static final int MIN_SLOTS = 64;
  private static final int MAX_SLOTS = 16_384;

  /** The most that a user can allocate, since one buffer holds that and the header. */
  static final int MAX_BYTES = Integer.MAX_VALUE - (SLOTS + MAX_SLOTS) * Long.BYTES;

  static final int NO_SLOT = -1;

  final ByteBuffer root;
  final Words words;

  AllocatedMemory(ByteBuffer root) {
    this.root = root;
    this.words = new Words(root);
  }

  /** Returns the size of an allocation that gives the user so many bytes. */
  static int sizeFor(int bytes) {
    return (SLOTS + slotsFor(bytes)) * Long.BYTES + bytes;
  }

  /** Gives one slot for every 64 bytes, rounded so that the table fills whole cache lines. */
  private static int slotsFor(int bytes) {
    return Math.max(MIN_SLOTS, Math.min(MAX_SLOTS, bytes / 64)) & -16;
  }

  /** Writes the header into zeroed memory of {@code sizeFor(bytes)}. */
  static AllocatedMemory format(ByteBuffer root, Address address, int bytes) {
    AllocatedMemory allocation = new AllocatedMemory(root);
    allocation.words.setRelease(PID, address.pid());
    allocation.words.setRelease(DESCRIPTOR, address.descriptor());
    allocation.words.setRelease(SLOT_COUNT, slotsFor(bytes));
    allocation.words.setRelease(ID, address.id());
    return allocation;
  }

  Address address() {
    return new Address(words.get(ID), (int) words.get(PID), (int) words.get(DESCRIPTOR));
  }

  Gate gate() {
    return new Gate(words, GATE);
  }

  /** Returns the bytes after the header, which are the user's. */
  ByteBuffer data() {
    int header = (SLOTS + (int) words.get(SLOT_COUNT)) * Long.BYTES;
    return slice(header, root.capacity() - header, ByteOrder.nativeOrder());
  }

  ByteBuffer slice(int offset, int bytes, ByteOrder order) {
    return root.slice(offset, bytes).order(order);
  }

  long newStamp() {
    while (true) {
      long last = words.get(LAST_STAMP);
      if (words.compareAndSet(LAST_STAMP, last, last + 1)) {
        return last + 1;
      }
    }
  }

  /** Puts a stamp in a free slot and returns that slot, or {@link #NO_SLOT} if all are taken. */
  int occupy(long stamp) {
    int count = (int) words.get(SLOT_COUNT);
    for (int i = 0; i < count; i++) {
      int slot = (int) ((stamp + i) % count);
      if (holds(slot, 0) && words.compareAndSet(SLOTS + slot, 0, stamp)) {
        return slot;
      }
    }
    return NO_SLOT;
  }

  boolean holds(int slot, long stamp) {
    return words.get(SLOTS + slot) == stamp;
  }

  void vacate(int slot, long stamp) {
    boolean unused = words.compareAndSet(SLOTS + slot, stamp, 0);
  }
}
