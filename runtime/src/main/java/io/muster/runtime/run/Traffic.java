package io.muster.runtime.run;

import io.muster.runtime.transport.Header;
import io.muster.runtime.transport.Kind;
import java.util.Arrays;

/** How many messages of one run this JVM has sent to each JVM, and begun to receive from each. */
final class Traffic {
  /** The {@link Header#code} of a signal that is no activity. */
  static final byte UNCOUNTED = 1;

  private long[] sent = new long[0];
  private long[] received = new long[0];
  private long activity;

  static boolean counts(Header header) {
    return header.kind != Kind.SIGNAL || header.code != UNCOUNTED;
  }

  void countSent(int jvm, Header header) {
    if (jvm >= sent.length) {
      sent = Arrays.copyOf(sent, jvm + 1);
    }
    sent[jvm] += counts(header) ? 1 : 0;
  }

  void countReceived(int jvm, Header header) {
    if (jvm >= received.length) {
      received = Arrays.copyOf(received, jvm + 1);
    }
    received[jvm] += counts(header) ? 1 : 0;
  }

  /** Notes that something started, ended or woke, so that two quiet moments can be told apart. */
  void countActivity() {
    activity++;
  }

  long[] sent() {
    return sent.clone();
  }

  long[] received() {
    return received.clone();
  }

  long activity() {
    return activity;
  }
}
