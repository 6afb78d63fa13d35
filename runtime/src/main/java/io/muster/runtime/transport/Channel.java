package io.muster.runtime.transport;

import io.muster.runtime.link.Link;

/**
 * The traffic with one JVM: a {@link Fragmenter} that sends, and a {@link Reassembler} that
 * receives.
 */
final class Channel {
  final Reassembler in;
  final Fragmenter out;

  // PollSet alone reads and writes these two flags.
  boolean active;
  boolean movedLately;

  Channel(int jvm, Transport transport, int frameBytes) {
    this.in = new Reassembler(jvm, transport);
    this.out = new Fragmenter(jvm, transport, frameBytes);
  }

  /** Reads and writes a little, if there is a link; tells whether anything moved. */
  boolean poll() {
    Link link = out.link();
    if (link == null) {
      return false;
    }
    boolean read = link.poll(in);
    return (out.queued() > 0 && out.write(link)) || read;
  }
}
