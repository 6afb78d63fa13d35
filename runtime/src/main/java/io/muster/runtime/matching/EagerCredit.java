package io.muster.runtime.matching;

import io.muster.runtime.data.ElementType;
import java.util.Arrays;

/**
 * How much of a receiver's memory one sender may fill with messages that nobody has asked for. The
 * sender spends it, the receiver gives it back as receives consume messages, and a sender without
 * enough of it sends only envelopes.
 */
final class EagerCredit {
  static final int EAGER_LIMIT_BYTES = 64 << 10;

  /** About what it takes to keep a message, beside its data. */
  private static final int OVERHEAD_BYTES = 256;

  private final int bytes;
  private int[] used = new int[0];

  EagerCredit(int bytes) {
    this.bytes = bytes;
  }

  static int charge(ElementType type, int count) {
    return (int) type.bytes(count) + OVERHEAD_BYTES;
  }

  /** At the sender: spends budget on a message if there is enough. */
  boolean trySpend(int peer, int charge) {
    reach(peer);
    if (charge > bytes - used[peer]) {
      return false;
    }
    used[peer] += charge;
    return true;
  }

  void refund(int peer, int charge) {
    used[peer] -= charge;
  }

  /** At the receiver: notes a consumed message, and returns what is worth giving back now. */
  int consume(int peer, int charge) {
    reach(peer);
    int owed = used[peer] + charge;
    boolean due = owed >= bytes / 4;
    used[peer] = due ? 0 : owed;
    return due ? owed : 0;
  }

  private void reach(int peer) {
    if (peer >= used.length) {
      used = Arrays.copyOf(used, Math.max(peer + 1, used.length * 2));
    }
  }
}
