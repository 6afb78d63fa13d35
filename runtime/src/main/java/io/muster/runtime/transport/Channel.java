package io.muster.runtime.transport;

import io.muster.runtime.link.Link;

/** What goes to and comes from one JVM. */
final class Channel {
  final Reassembler in;
  final Fragmenter out;

  // Kept by PollSet.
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
