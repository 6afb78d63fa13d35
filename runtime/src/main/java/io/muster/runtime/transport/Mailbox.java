package io.muster.runtime.transport;

import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One communicator member's address in the transport. The member's protocols send through the
 * mailbox, which addresses and counts each message. The transport delivers to the mailbox, which
 * passes tagged messages straight to matching and all others to the endpoint.
 *
 * <p>It is guarded by its rank's lock. Opening and closing it take the JVM's lock too.
 */
public final class Mailbox implements Inbox {
  private final Transport transport;
  private final @Nullable Station station;
  private final long id;
  private final MessageCounts counts;
  private final BitSet failed = new BitSet();
  private Inbox[] spaces = {};
  private Inbox others = (jvm, header, whole) -> Sink.DISCARD;
  private int rank;
  private int[] jvms = {};
  private long[] ids = {};
  private @Nullable Station[] neighbours = {};
  private @Nullable ByteCounter byteCounter;
  private boolean refusing;
  private boolean closed;

  /**
   * Whether a member has failed, or the mailbox is refusing or closed. While this is false, a
   * message needs no further test.
   */
  private boolean troubled;

  /** Hears, under the rank's lock, how much is sent to which member. */
  public interface ByteCounter {
    void onSent(int to, long bytes);
  }

  public Mailbox(Transport transport, long id, MessageCounts counts) {
    this(transport, null, id, counts);
  }

  /** {@code station} is null if the rank shares the JVM's lock. */
  public Mailbox(Transport transport, @Nullable Station station, long id, MessageCounts counts) {
    this.transport = transport;
    this.station = station;
    this.id = id;
    this.counts = counts;
  }

  /**
   * Starts to take messages.
   *
   * @param others takes the messages that are not {@linkplain Kind#isMatched matched}
   * @param spaces take the matched messages, indexed by {@link Header#code}
   */
  public void deliverTo(Inbox others, Inbox... spaces) {
    this.others = others;
    this.spaces = spaces;
    transport.register(id, this);
    if (station != null) {
      station.register(this);
    }
  }

  /** Sets this member's rank, and each member's JVM and mailbox id. */
  public void connect(int ownRank, int[] jvmByRank, long[] idByRank) {
    rank = ownRank;
    jvms = jvmByRank;
    ids = idByRank;
  }

  /** Looks up the station of each member in this JVM. Does nothing if this rank has no station. */
  public void meet(IntFunction<@Nullable Station> stationOfMember) {
    if (station != null) {
      neighbours = new Station[jvms.length];
      Arrays.setAll(neighbours, stationOfMember);
    }
  }

  /**
   * Sets the counter of sent bytes. This needs no lock, since the calling thread is the next to
   * send.
   */
  public void countBytesWith(ByteCounter counter) {
    byteCounter = counter;
  }

  public void send(int to, OutboundMessage outbound) {
    if (!troubled || reaches(to)) {
      int jvm = address(to, outbound);
      if (station == null) {
        transport.fragmenter(jvm).send(outbound);
      } else {
        station.send(jvm, neighbours[to], outbound);
      }
    }
  }

  /**
   * Sends the data that a receive has pulled. Within a JVM, it is copied straight to that receive.
   */
  public void sendPulled(int to, OutboundMessage data) {
    if (!troubled || reaches(to)) {
      int jvm = address(to, data);
      Station neighbour = station == null ? null : neighbours[to];
      if (station == null) {
        transport.sendPulled(jvm, data);
      } else if (neighbour == null) {
        station.send(jvm, null, data);
      } else {
        station.sendPulled(neighbour, data);
      }
    }
  }

  @Override
  public @Nullable Guard guard() {
    return station == null ? null : station.guard();
  }

  /** Addresses and counts a message for a member, and returns that member's JVM. */
  private int address(int to, OutboundMessage outbound) {
    outbound.endpoint = ids[to];
    outbound.source = rank;
    counts.countSent(jvms[to], outbound);
    if (byteCounter != null && outbound.count > 0) {
      byteCounter.onSent(to, outbound.type.bytes(outbound.count));
    }
    return jvms[to];
  }

  public boolean reaches(int to) {
    return !closed && !failed.get(to);
  }

  @Override
  public Sink open(int jvm, Header header, boolean whole) {
    counts.countReceived(jvm, header);
    // A rank's message can come after the notice of its death. A receive that matched the message
    // would wait for the rest for ever, so the message is dropped.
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
    if (station != null) {
      station.unregister(id);
    }
  }

  public long id() {
    return id;
  }
}
