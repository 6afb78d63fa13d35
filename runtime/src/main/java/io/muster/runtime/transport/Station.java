package io.muster.runtime.transport;

import io.muster.runtime.data.FrameBuffer;
import java.util.ArrayDeque;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * One rank's part of the transport, in a JVM with several ranks. It is guarded by that rank's lock,
 * except as noted.
 *
 * <p>A tagged message for a rank of the same JVM goes straight into that rank's {@link RankQueue}.
 * So messages and collectives within a JVM need no lock but the sender's own. Everything else goes
 * through the JVM's {@link Transport}, which needs the JVM's lock. A thread that holds only the
 * rank's lock may not wait for the JVM's. So the thread leaves such messages in the outbox, and
 * {@link #flush} sends them when a thread holds both locks.
 *
 * <p>Whoever takes both locks first {@linkplain #deliver delivers} the queue. So a control message
 * or a notice of death never overtakes a tagged message that was sent before it.
 */
public final class Station {
  private final Transport transport;
  private final Guard guard;
  private final RankQueue queue = new RankQueue();
  private final Long2ObjectHashMap<Mailbox> mailboxes = new Long2ObjectHashMap<>();
  private final ArrayDeque<OutboundMessage> outbox = new ArrayDeque<>(0);
  private final ArrayDeque<Runnable> forJvm = new ArrayDeque<>(0);
  private final ArrayDeque<Station> neglected = new ArrayDeque<>(0);

  /**
   * Copies for endpoints that have no mailbox here, as after a close. Counting those as received
   * needs the JVM's lock.
   */
  private final ArrayDeque<LocalCopy> lateCopies = new ArrayDeque<>(0);

  private final Header header = new Header();
  private final RankQueue.Reader reader = this::onFrame;
  private @Nullable Mailbox recent;

  /**
   * The sink of a message whose later frames are still to come. {@link #header} describes that
   * message, and {@link #taken} counts the elements delivered so far.
   */
  private @Nullable Sink unfinished;

  private int taken;
  private boolean withJvm;
  private boolean stuck;
  private boolean startedCopy;
  private long messagesSent;
  private long bytesSent;
  private long messagesReceived;
  private long bytesReceived;

  public Station(Transport transport, Guard guard) {
    this.transport = transport;
    this.guard = guard;
  }

  public Guard guard() {
    return guard;
  }

  void register(Mailbox mailbox) {
    mailboxes.put(mailbox.id(), mailbox);
  }

  void unregister(long id) {
    mailboxes.remove(id);
    recent = null;
  }

  /** Says whether the holder of the rank's lock holds the JVM's too. */
  public void setWithJvm(boolean held) {
    withJvm = held;
  }

  public boolean isWithJvm() {
    return withJvm;
  }

  /**
   * Sends a message. {@code neighbour} is the receiver's station, or null if the receiver has none
   * in this JVM.
   */
  void send(int jvm, @Nullable Station neighbour, OutboundMessage message) {
    message.sent = 0;
    message.started = false;
    if (neighbour != null && message.kind.isBetweenRanks()) {
      countSent(message);
      // A credit is urgent, because a rank that only sends would never read its queue.
      neighbour.queue.add(message, message.kind == Kind.CREDIT);
      noteIfNeglected(neighbour);
      message.sent = message.count;
      message.started = true;
      message.onSent();
      return;
    }
    message.owner = guard;
    if (withJvm && outbox.isEmpty()) {
      transport.send(jvm, message);
    } else {
      message.jvm = jvm;
      outbox.add(message);
    }
  }

  /** Sends the data of a large message, which is then copied once, from array to array. */
  void sendPulled(Station neighbour, OutboundMessage data) {
    countSent(data);
    neighbour.queue.addErrand(transport.copies().prepare(data).between(this, neighbour));
    noteIfNeglected(neighbour);
  }

  private void countSent(OutboundMessage message) {
    messagesSent++;
    bytesSent += message.type.bytes(message.count);
  }

  private void noteIfNeglected(Station neighbour) {
    if (neighbour != this && neighbour.needsDelivery() && neglected.peekLast() != neighbour) {
      neglected.add(neighbour);
    }
  }

  /**
   * Returns a station that this rank has sent something to, and that may have no thread to read it.
   * The caller must see to its delivery. Returns null if there is no such station.
   */
  public @Nullable Station takeNeglected() {
    return neglected.poll();
  }

  /** Runs at the receiver of a large message. */
  void onCopy(LocalCopy copy) {
    Inbox inbox = mailboxOf(copy.message.endpoint);
    if (inbox == null && !withJvm) {
      lateCopies.add(copy);
      return;
    }
    countReceived(copy.message);
    transport
        .copies()
        .start(copy, inbox != null ? inbox : transport.inboxOf(copy.message.endpoint));
    startedCopy = true;
  }

  /**
   * Tells whether a copy has been started since the last call. That copy may still need a thread.
   */
  public boolean takeStartedCopy() {
    boolean started = startedCopy;
    startedCopy = false;
    return started;
  }

  /**
   * Queues an errand for this rank. This needs no lock. If {@link #needsDelivery} is then true, the
   * caller must see to the delivery.
   */
  void post(Runnable errand) {
    queue.addErrand(errand);
  }

  /**
   * Queues an errand for another rank. The caller holds this station's lock, and {@link
   * #takeNeglected} will name the other station if it needs a delivery.
   */
  void postTo(Station neighbour, Runnable errand) {
    neighbour.post(errand);
    noteIfNeglected(neighbour);
  }

  /** Delivers one message, if there is one; tells whether there may be more. */
  public boolean deliver() {
    return queue.read(reader);
  }

  private boolean onFrame(FrameBuffer frames, int at) {
    if (unfinished != null) {
      take(unfinished, frames, at);
      return true;
    }
    header.read(frames.bytes(), at);
    Inbox inbox = mailboxOf(header.endpoint);
    // It takes the JVM's lock to find out whether that endpoint has yet to open or has closed.
    stuck = inbox == null && !withJvm;
    if (stuck) {
      return false;
    }
    countReceived(header);
    boolean whole = RankQueue.countAt(header, 0) == header.count;
    inbox = inbox != null ? inbox : transport.inboxOf(header.endpoint);
    taken = 0;
    take(inbox.open(transport.self(), header, whole), frames, at + Header.BYTES);
    return true;
  }

  private void take(Sink sink, FrameBuffer frames, int at) {
    int count = RankQueue.countAt(header, taken);
    if (count > 0) {
      sink.accept(frames, at, taken, count);
    }
    taken += count;
    if (taken < header.count) {
      unfinished = sink;
    } else {
      unfinished = null;
      sink.complete();
    }
  }

  /** Tells whether a message has begun to come, and its sender is still adding the rest. */
  public boolean isMidMessage() {
    return unfinished != null;
  }

  private void countReceived(Header message) {
    messagesReceived++;
    bytesReceived += message.type.bytes(message.count);
  }

  private @Nullable Mailbox mailboxOf(long id) {
    if (recent == null || recent.id() != id) {
      recent = mailboxes.get(id);
    }
    return recent;
  }

  /** Runs an action now if the caller holds the JVM's lock, and else in the next {@link #flush}. */
  public void withJvm(Runnable action) {
    if (withJvm) {
      action.run();
    } else {
      forJvm.add(action);
    }
  }

  /** Tells whether something here can go on only under the JVM's lock. */
  public boolean needsJvm() {
    return stuck || !outbox.isEmpty() || !lateCopies.isEmpty() || !forJvm.isEmpty();
  }

  /**
   * Sends the messages and runs the actions that have waited for the JVM's lock. Call it with both
   * locks.
   */
  public void flush() {
    for (OutboundMessage message; (message = outbox.peek()) != null; outbox.remove()) {
      transport.send(message.jvm, message);
    }
    for (LocalCopy copy; (copy = lateCopies.poll()) != null; ) {
      onCopy(copy);
    }
    if (messagesSent + messagesReceived > 0) {
      transport.addToOwnTotals(messagesSent, bytesSent, messagesReceived, bytesReceived);
      messagesSent = bytesSent = messagesReceived = bytesReceived = 0;
    }
    for (Runnable action; (action = forJvm.poll()) != null; ) {
      action.run();
    }
  }

  /** Tells whether the queue holds anything. This needs no lock. */
  public boolean hasMail() {
    return queue.hasAny();
  }

  /** Needs no lock. Tells whether there is mail that must not wait for the rank's next call. */
  public boolean needsDelivery() {
    return queue.needsReader();
  }

  /** Says whether all mail must be delivered at once, though no thread of the rank polls for it. */
  public void setArmed(boolean armed) {
    queue.setArmed(armed);
  }
}
