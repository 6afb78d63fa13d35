package io.muster.runtime.matching;

import io.muster.runtime.data.ElementType;
import java.util.Arrays;

/**
 * Limits how much of a receiver's memory one sender may fill with messages that no receive has
 * asked for. The sender spends credit on each such message, and the receiver gives the credit back
 * as receives consume the messages. A sender without enough credit sends only envelopes.
 */
final class EagerCredit {
  static final int EAGER_LIMIT_BYTES = 64 << 10;

  /** About how much memory the receiver needs for a message, beside the message's data. */
  private static final int OVERHEAD_BYTES = 256;

  private final int bytes;
  private int[] used = new int[0];

  EagerCredit(int bytes) {
    this.bytes = bytes;
  }

  static int charge(ElementType type, int count) {
    return (int) type.bytes(count) + OVERHEAD_BYTES;
  }

  /** At the sender: spends credit on a message, or returns false if too little is left. */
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

  /**
   * At the receiver: notes a consumed message, and returns the credit to give back now. That is 0
   * until a quarter of the whole credit is owed.
   */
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
