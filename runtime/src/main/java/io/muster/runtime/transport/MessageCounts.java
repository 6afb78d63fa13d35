package io.muster.runtime.transport;

import java.util.Arrays;

/** How many messages of one run this JVM has sent to each JVM, and begun to receive from each. */
public final class MessageCounts {
  /** The {@link Header#code} of a control message that is no activity. */
  public static final byte UNCOUNTED = 1;

  private final int firstJvm;
  private long[] sent = new long[0];
  private long[] received = new long[0];
  private long activity;

  /** All JVMs below {@code firstJvm} are gone, however many an elastic job has had. */
  public MessageCounts(int firstJvm) {
    this.firstJvm = firstJvm;
  }

  public static boolean counts(Header header) {
    return header.kind != Kind.CONTROL || header.code != UNCOUNTED;
  }

  public void countSent(int jvm, Header header) {
    int at = jvm - firstJvm;
    if (at >= sent.length) {
      sent = Arrays.copyOf(sent, at + 1);
    }
    if (at >= 0 && counts(header)) {
      sent[at]++;
    }
  }

  public void countReceived(int jvm, Header header) {
    int at = jvm - firstJvm;
    if (at >= received.length) {
      received = Arrays.copyOf(received, at + 1);
    }
    if (at >= 0 && counts(header)) {
      received[at]++;
    }
  }

  /** Adds the counts of a rank of this run. */
  public void add(MessageCounts other) {
    sent = sum(sent, other.sent);
    received = sum(received, other.received);
  }

  private static long[] sum(long[] one, long[] other) {
    long[] sum = Arrays.copyOf(one, Math.max(one.length, other.length));
    for (int i = 0; i < other.length; i++) {
      sum[i] += other[i];
    }
    return sum;
  }

  /** Notes that something started, ended or woke, so that two quiet moments can be told apart. */
  public void countActivity() {
    activity++;
  }

  /** Returns the JVM with which {@link #sent} and {@link #received} begin. */
  public int firstJvm() {
    return firstJvm;
  }

  public long[] sent() {
    return sent.clone();
  }

  public long[] received() {
    return received.clone();
  }

  public long activity() {
    return activity;
  }

  /** Tells whether nothing has been sent or received. */
  public boolean isZero() {
    return sent.length == 0 && received.length == 0;
  }
}
