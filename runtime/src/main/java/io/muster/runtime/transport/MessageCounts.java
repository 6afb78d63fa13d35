package io.muster.runtime.transport;

import java.util.Arrays;

/** How many messages of one run this JVM has sent to each JVM, and begun to receive from each. */
public final class MessageCounts {
  /** The {@link Header#code} of a control message that is no activity. */
  public static final byte UNCOUNTED = 1;

  private long[] sent = new long[0];
  private long[] received = new long[0];
  private long activity;

  public static boolean counts(Header header) {
    return header.kind != Kind.CONTROL || header.code != UNCOUNTED;
  }

  public void countSent(int jvm, Header header) {
    if (jvm >= sent.length) {
      sent = Arrays.copyOf(sent, jvm + 1);
    }
    sent[jvm] += counts(header) ? 1 : 0;
  }

  public void countReceived(int jvm, Header header) {
    if (jvm >= received.length) {
      received = Arrays.copyOf(received, jvm + 1);
    }
    received[jvm] += counts(header) ? 1 : 0;
  }

  /** Notes that something started, ended or woke, so that two quiet moments can be told apart. */
  public void countActivity() {
    activity++;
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
}
