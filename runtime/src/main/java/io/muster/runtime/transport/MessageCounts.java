package io.muster.runtime.transport;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * How many messages of one run this JVM has sent to each JVM, and begun to receive from each. Its
 * size follows the JVMs that the run has talked to, however high their indexes have grown.
 */
public final class MessageCounts {
  /** The {@link Header#code} of a control message that is left out of the counts. */
  public static final byte UNCOUNTED = 1;

  // A slot of the table holds a JVM's index plus one, or 0 if it is free, and then the two counts.
  private static final int SENT = 1;
  private static final int RECEIVED = 2;
  private static final int SLOT = 4;

  private static final long[] EMPTY = new long[SLOT];

  /**
   * A hash table with open addressing, at most half full. It is a single array because every
   * message is counted here.
   */
  private long[] table = EMPTY;

  private int peers;
  private long activity;

  /** The counts for one JVM. */
  public record Traffic(int jvm, long sent, long received) {}

  public static boolean counts(Header header) {
    return header.kind != Kind.CONTROL || header.code != UNCOUNTED;
  }

  public void countSent(int jvm, Header header) {
    int at = slotOf(jvm);
    table[at + SENT] += counts(header) ? 1 : 0;
  }

  public void countReceived(int jvm, Header header) {
    int at = slotOf(jvm);
    table[at + RECEIVED] += counts(header) ? 1 : 0;
  }

  private int slotOf(int jvm) {
    int at = (jvm * SLOT) & (table.length - 1);
    return table[at] == jvm + 1L ? at : findOrAdd(jvm);
  }

  private int findOrAdd(int jvm) {
    int at = probe(table, jvm);
    if (table[at] == 0) {
      if (2 * ++peers * SLOT > table.length) {
        grow();
        at = probe(table, jvm);
      }
      table[at] = jvm + 1L;
    }
    return at;
  }

  /** Returns the slot that holds that JVM, or else the free slot in which the JVM belongs. */
  private static int probe(long[] table, int jvm) {
    int at = (jvm * SLOT) & (table.length - 1);
    while (table[at] != 0 && table[at] != jvm + 1L) {
      at = (at + SLOT) & (table.length - 1);
    }
    return at;
  }

  private void grow() {
    long[] larger = new long[4 * table.length];
    for (int at = 0; at < table.length; at += SLOT) {
      if (table[at] != 0) {
        System.arraycopy(table, at, larger, probe(larger, (int) table[at] - 1), SLOT);
      }
    }
    table = larger;
  }

  /** Adds the counts that one rank of this run has kept for itself. */
  public void add(MessageCounts other) {
    for (Traffic traffic : other.traffic()) {
      int at = slotOf(traffic.jvm());
      table[at + SENT] += traffic.sent();
      table[at + RECEIVED] += traffic.received();
    }
  }

  /** Returns the counts of each JVM that has any, by index. */
  public List<Traffic> traffic() {
    List<Traffic> all = new ArrayList<>(peers);
    for (int at = 0; at < table.length; at += SLOT) {
      if (table[at + SENT] + table[at + RECEIVED] > 0) {
        all.add(new Traffic((int) table[at] - 1, table[at + SENT], table[at + RECEIVED]));
      }
    }
    all.sort(Comparator.comparingInt(Traffic::jvm));
    return all;
  }

  /**
   * Notes that something has started, ended or woken. The detection of a run's end compares this
   * count between its rounds, to see whether anything happened in between.
   */
  public void countActivity() {
    activity++;
  }

  public long activity() {
    return activity;
  }

  /** Tells whether nothing has been sent or received. */
  public boolean isZero() {
    return peers == 0;
  }
}
