package io.muster.runtime.transport;

import io.muster.runtime.link.Link;
import io.muster.runtime.link.LocalLink;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The layer between the protocols and the links. It has a {@link Channel} for each JVM in use, and
 * knows the {@link Mailbox mailboxes} that messages are addressed to. A sender writes to the link
 * itself, and polling threads read the links and write what did not fit at first.
 *
 * <p>Every message, control messages included, is cut into frames and waits for room in its link,
 * so no sender ever checks a size. Guarded by the JVM's lock.
 */
public final class Transport {
  /** More polls than any link needs to hand over all that it can hold. */
  private static final int MAX_DRAIN_POLLS = 1 << 20;

  private final int self;
  private final int frameBytes;
  private final Inbox unaddressed;
  private final IntConsumer dialler;
  private final Long2ObjectHashMap<Mailbox> mailboxes = new Long2ObjectHashMap<>();
  private final Channel own;

  /**
   * A closed channel that stands for every JVM that is gone, and keeps the totals of those JVMs.
   */
  private final Channel closed;

  private @Nullable Channel[] byJvm = new Channel[0];

  private final PollSet linked = new PollSet();
  private final LocalCopies copies;

  /** The mailbox that got the last message, and so most likely gets the next. */
  private @Nullable Mailbox recent;

  /** Set when a send has to queue a message. While it is false, {@link #backlog} needs no loop. */
  private boolean mayHaveBacklog;

  private boolean localMail;
  private volatile boolean hasLinks;

  /** How many messages, and how many bytes in them. */
  public record Totals(long messages, long bytes) {}

  /**
   * Makes a transport with no links.
   *
   * @param unaddressed takes the messages that have no mailbox, because they are for the JVM itself
   *     or have come too late
   * @param dialler is asked once for a link to each peer, and answers later through {@link #attach}
   */
  @SuppressWarnings("NullAway") // A channel does not use this transport during construction.
  public Transport(int self, int frameBytes, Inbox unaddressed, IntConsumer dialler) {
    this.self = self;
    this.frameBytes = frameBytes;
    this.unaddressed = unaddressed;
    this.dialler = dialler;
    this.copies = new LocalCopies(self);
    this.own = channel(self);
    this.closed = new Channel(-1, this, frameBytes);
    closed.out.close();
  }

  /** Sends now what fits, and the rest as room comes. A message for a closed link is dropped. */
  public void send(int jvm, OutboundMessage outbound) {
    fragmenter(jvm).send(outbound);
  }

  void sendPulled(int jvm, OutboundMessage data) {
    if (jvm != self) {
      send(jvm, data);
      return;
    }
    long bytes = data.type.bytes(data.count);
    addToOwnTotals(1, bytes, 1, bytes);
    copies.start(copies.prepare(data), inboxOf(data.endpoint));
  }

  void addToOwnTotals(long sent, long bytesSent, long received, long bytesReceived) {
    own.out.messagesSent += sent;
    own.out.bytesSent += bytesSent;
    own.in.messagesReceived += received;
    own.in.bytesReceived += bytesReceived;
  }

  int self() {
    return self;
  }

  /** Needs no lock. Tells whether a link to another JVM has ever been attached. */
  public boolean hasLinks() {
    return hasLinks;
  }

  /**
   * Returns the large copies within this JVM. {@link #poll} does not advance them. The driver does,
   * away from the lock.
   */
  public LocalCopies copies() {
    return copies;
  }

  Fragmenter fragmenter(int jvm) {
    localMail |= jvm == self;
    return channel(jvm).out;
  }

  void dial(int jvm) {
    dialler.accept(jvm);
  }

  void onBacklog() {
    mayHaveBacklog = true;
  }

  void register(long id, Mailbox mailbox) {
    mailboxes.put(id, mailbox);
  }

  void unregister(long id) {
    mailboxes.remove(id);
    recent = null;
  }

  Inbox inboxOf(long id) {
    if (recent == null || recent.id() != id) {
      recent = mailboxes.get(id);
    }
    return recent != null ? recent : unaddressed.resolve(id);
  }

  public void attach(int jvm, Link link) {
    Channel channel = channel(jvm);
    if (!channel.out.attach(link)) {
      return;
    } else if (link instanceof LocalLink) {
      localMail = true;
    } else {
      linked.add(channel);
      hasLinks = true;
    }
  }

  /** Reads and writes a little on every link; tells whether anything moved. */
  public boolean poll() {
    boolean moved = linked.pollAll();
    return pollSelf() || moved;
  }

  /**
   * Like {@link #poll}, but it polls only some of the idle links. So false does not mean that
   * nothing has come.
   */
  public boolean pollActive() {
    boolean moved = linked.pollActive();
    return pollSelf() || moved;
  }

  /** Tells whether anything was ever sent to a JVM, or a link from it attached. */
  public boolean isInUse(int jvm) {
    return jvm < byJvm.length && byJvm[jvm] != null;
  }

  public boolean hasLocalMail() {
    return localMail || copies.anyWaiting();
  }

  /** Delivers some of what this JVM has sent to itself; tells whether there may be more. */
  public boolean pollSelf() {
    if (localMail) {
      localMail = own.poll();
    }
    return localMail;
  }

  /** Delivers what has arrived from a JVM, then drops its link and all that comes or goes later. */
  public void closeLink(int jvm) {
    Channel channel = channel(jvm);
    if (channel == closed) {
      return;
    }
    Link link = channel.out.link();
    channel.out.close();
    for (int i = 0; link != null && i < MAX_DRAIN_POLLS; i++) {
      if (!link.poll(channel.in)) {
        break;
      }
    }
    linked.remove(channel);
    channel.in.abortAll();
    byJvm[jvm] = closed;
    closed.out.messagesSent += channel.out.messagesSent;
    closed.out.bytesSent += channel.out.bytesSent;
    closed.in.messagesReceived += channel.in.messagesReceived;
    closed.in.bytesReceived += channel.in.bytesReceived;
  }

  /**
   * Drops every link for good, so that no thread can reach a link's memory through the transport.
   */
  public void shut() {
    channels().forEach(channel -> channel.out.close());
  }

  /** Returns how many messages wait for room or for a link. */
  public int backlog() {
    int queued = 0;
    for (int jvm = 0; mayHaveBacklog && jvm < byJvm.length; jvm++) {
      Channel channel = byJvm[jvm];
      queued += channel == null ? 0 : channel.out.queued();
    }
    mayHaveBacklog = queued > 0;
    return queued;
  }

  /** Visits the messages from a JVM that have begun and not ended. */
  public void forEachUnfinished(int jvm, Consumer<Header> visitor) {
    channel(jvm).in.forEachUnfinished(visitor);
    if (jvm == self) {
      copies.forEachUnfinished(visitor);
    }
  }

  public Totals sent() {
    return new Totals(
        channels().mapToLong(c -> c.out.messagesSent).sum(),
        channels().mapToLong(c -> c.out.bytesSent).sum());
  }

  public Totals received() {
    return new Totals(
        channels().mapToLong(c -> c.in.messagesReceived).sum(),
        channels().mapToLong(c -> c.in.bytesReceived).sum());
  }

  private Stream<Channel> channels() {
    return Stream.concat(
        Stream.of(closed),
        Arrays.stream(byJvm).filter(channel -> channel != null && channel != closed));
  }

  private Channel channel(int jvm) {
    Channel channel = jvm < byJvm.length ? byJvm[jvm] : null;
    return channel != null ? channel : newChannel(jvm);
  }

  private Channel newChannel(int jvm) {
    Channel channel = new Channel(jvm, this, frameBytes);
    byJvm = Arrays.copyOf(byJvm, Math.max(byJvm.length, jvm + 1));
    byJvm[jvm] = channel;
    return channel;
  }
}
