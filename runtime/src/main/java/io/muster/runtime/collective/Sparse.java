package io.muster.runtime.collective;

import io.muster.runtime.data.Span;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.agrona.collections.IntArrayList;

/**
 * An exchange in which no member knows who will send to it. It takes two collectives.
 *
 * <p>The first collective {@linkplain #announce announces} the messages. A sender writes a notice
 * for each message, with the sender, the receiver and the length. Notices travel as blocks do in
 * Bruck's all-to-all: in round k, a notice moves 2^k ranks on if bit k of its remaining distance is
 * set. So a member talks to one peer in each direction in each round, and handles only the notices
 * that pass through it.
 *
 * <p>The second collective {@linkplain #move moves} the data, straight from each sender to its
 * receiver.
 */
public final class Sparse {
  private static final int SENDER = 0;
  private static final int RECEIVER = 1;
  private static final int LENGTH = 2;
  private static final int NOTICE = 3;

  private final Map<Integer, Span> outgoing;
  private IntArrayList held = new IntArrayList();
  private final int[] comingLength = new int[1];
  private int[] coming = {};
  private int[] leaving = {};

  /** {@code outgoing} has what this member sends, by receiver. */
  public Sparse(int rank, Map<Integer, Span> outgoing) {
    this.outgoing = outgoing;
    outgoing.forEach(
        (receiver, data) -> {
          held.addInt(rank);
          held.addInt(receiver);
          held.addInt(data.length());
        });
  }

  /**
   * Writes the first collective. Each round has two stages, because a member must learn how many
   * notices are coming before it can make room for them.
   */
  public void announce(Schedule s) {
    int rounds = Integer.SIZE - Integer.numberOfLeadingZeros(s.size() - 1);
    s.thenRepeat(
        2 * rounds,
        stage -> {
          int distance = 1 << (stage / 2);
          int to = s.shifted(s.rank(), distance);
          int from = s.shifted(s.rank(), -distance);
          if (stage % 2 == 0) {
            leaving = takeLeaving(s, distance);
            s.send(to, Span.of(new int[] {leaving.length}), 0, 1);
            s.receive(from, Span.of(comingLength), 0, 1);
            return;
          }
          coming = new int[comingLength[0]];
          if (leaving.length > 0) {
            s.send(to, Span.of(leaving), 0, leaving.length);
          }
          if (coming.length > 0) {
            s.receive(from, Span.of(coming), 0, coming.length);
          }
        });
  }

  private int[] takeLeaving(Schedule s, int distance) {
    keepWhatCame();
    IntArrayList staying = new IntArrayList();
    IntArrayList moving = new IntArrayList();
    for (int at = 0; at < held.size(); at += NOTICE) {
      int remaining = s.shifted(held.getInt(at + RECEIVER), -s.rank());
      for (int i = 0; i < NOTICE; i++) {
        ((remaining & distance) == 0 ? staying : moving).addInt(held.getInt(at + i));
      }
    }
    held = staying;
    return moving.toIntArray();
  }

  private void keepWhatCame() {
    for (int value : coming) {
      held.addInt(value);
    }
    coming = new int[0];
  }

  /** After {@link #announce}: returns the length of what each sender has for this member. */
  public SortedMap<Integer, Integer> incomingLengths() {
    keepWhatCame();
    SortedMap<Integer, Integer> lengths = new TreeMap<>();
    for (int at = 0; at < held.size(); at += NOTICE) {
      lengths.put(held.getInt(at + SENDER), held.getInt(at + LENGTH));
    }
    return lengths;
  }

  /** Writes the second collective. {@code incoming} has a span for each sender's data. */
  public void move(Schedule s, Map<Integer, Span> incoming) {
    incoming.forEach((sender, into) -> s.receive(sender, into, 0, into.length()));
    outgoing.forEach((receiver, data) -> s.send(receiver, data, 0, data.length()));
  }
}
