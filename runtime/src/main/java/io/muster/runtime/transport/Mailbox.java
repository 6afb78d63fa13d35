package io.muster.runtime.transport;

import java.util.BitSet;

/**
 * One communicator member's address in the transport. What it sends goes from here straight to the
 * peer's channel, and a message for it straight to its matching. Guarded by the runtime's lock.
 */
public final class Mailbox implements Inbox {
  private final Transport transport;
  private final long id;
  private final MessageCounts counts;
  private final BitSet failed = new BitSet();
  private Inbox[] spaces = {};
  private Inbox others = (jvm, header, whole) -> Sink.DISCARD;
  private int rank;
  private int[] jvms = {};
  private long[] ids = {};
  private boolean refusing;
  private boolean closed;

  /** Whether any of those has happened, so that a healthy message costs one test. */
  private boolean troubled;

  public Mailbox(Transport transport, long id, MessageCounts counts) {
    this.transport = transport;
    this.id = id;
    this.counts = counts;
  }

  /**
   * Starts to take messages.
   *
   * @param others takes all that is not {@linkplain Kind#isMatched matched}
   * @param spaces take the rest, by {@link Header#code}
   */
  public void deliverTo(Inbox others, Inbox... spaces) {
    this.others = others;
    this.spaces = spaces;
    transport.register(id, this);
  }

  /** Learns its own rank, and each member's JVM and mailbox. */
  public void connect(int ownRank, int[] jvmByRank, long[] idByRank) {
    rank = ownRank;
    jvms = jvmByRank;
    ids = idByRank;
  }

  public void send(int to, OutboundMessage outbound) {
    if (!troubled || reaches(to)) {
      transport.fragmenter(address(to, outbound)).send(outbound);
    }
  }

  /** Sends the data that a receive has pulled, and so has room for. */
  public void sendPulled(int to, OutboundMessage data) {
    if (!troubled || reaches(to)) {
      transport.sendPulled(address(to, data), data);
    }
  }

  /** Returns the member's JVM. */
  private int address(int to, OutboundMessage outbound) {
    outbound.endpoint = ids[to];
    outbound.source = rank;
    counts.countSent(jvms[to], outbound);
    return jvms[to];
  }

  public boolean reaches(int to) {
    return !closed && !failed.get(to);
  }

  @Override
  public Sink open(int jvm, Header header, boolean whole) {
    counts.countReceived(jvm, header);
    // A rank's messages can trail the notice of its death, and would then wait for it for ever.
    if (troubled && !header.kind.isControl() && (refusing || failed.get(header.source))) {
      return Sink.DISCARD;
    }
    return header.kind.isMatched()
        ? spaces[header.code].open(jvm, header, whole)
        : others.open(jvm, header, whole);
  }

  public void markFailed(int member) {
    failed.set(member);
    troubled = true;
  }

  public boolean isFailed(int member) {
    return troubled && failed.get(member);
  }

  public BitSet failed() {
    return (BitSet) failed.clone();
  }

  /** Drops all but control messages from now on. */
  public void refuse() {
    refusing = true;
    troubled = true;
  }

  /** Sends and takes nothing any more. */
  public void close() {
    closed = true;
    troubled = true;
    transport.unregister(id);
  }

  public long id() {
    return id;
  }
}
