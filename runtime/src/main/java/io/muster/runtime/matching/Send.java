package io.muster.runtime.matching;

import io.muster.runtime.data.Span;
import io.muster.runtime.event.Operation;
import io.muster.runtime.event.Scope;
import io.muster.runtime.event.WaitReason;
import io.muster.runtime.transport.OutboundMessage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One send. It settles when its data may be reused. */
public final class Send extends Operation {
  enum State {
    /** The data is on its way to the link, unasked. */
    EAGER,
    /** Only the envelope has left. */
    ANNOUNCED,
    /** The receiver has asked for the data. */
    PULLED
  }

  private final Outgoing owner;
  final boolean synchronous;
  private @Nullable OutboundMessage envelope;

  OutboundMessage outbound = new Data();

  Span data = Span.EMPTY;
  int first;
  int count;
  int to;
  int tag;
  long stamp;
  State state = State.EAGER;

  /** This send's key among the sends that are under way, or 0 if it is not among them. */
  int token;

  /**
   * For an abandoned send: how many elements had left at the last tick. {@link #stalledTicks}
   * counts the ticks for which that number has not changed.
   */
  int sentAtTick;

  int stalledTicks;

  private final class Data extends OutboundMessage {
    @Override
    @SuppressWarnings("ReferenceEquality") // Messages are compared by identity.
    protected void onSent() {
      if (outbound == this) {
        owner.finish(Send.this, null);
      }
    }
  }

  Send(Outgoing owner, boolean synchronous) {
    this.owner = owner;
    this.synchronous = synchronous;
  }

  /**
   * Returns this send's envelope. The same object serves each use of the send, since a send is
   * started again only after it has succeeded, and by then its envelope has left.
   */
  OutboundMessage envelope() {
    if (envelope == null) {
      envelope = new OutboundMessage();
    }
    return envelope;
  }

  /** Starts to send {@code count} elements from {@code first} on. The stamp travels with them. */
  public void start(Span data, int first, int count, int to, int tag, long stamp) {
    reopen();
    this.data = data;
    this.first = first;
    this.count = count;
    this.to = to;
    this.tag = tag;
    this.stamp = stamp;
    owner.start(this);
  }

  /**
   * Copies the data of an eager message that is still leaving, so that the user's buffer is free at
   * once. The transport sends the rest from the copy.
   */
  void continueFromCopy() {
    Span copy = Span.allocate(data.type(), count);
    Span.copy(data, first, copy, 0, count);
    outbound.carry(copy, 0, count);
    outbound = new Data();
  }

  void end(@Nullable RuntimeException failure) {
    data = Span.EMPTY;
    outbound.carry(Span.EMPTY, 0, outbound.count);
    settle(failure);
  }

  @Override
  public boolean cancel() {
    return !isSettled() && owner.cancel(this);
  }

  @Override
  public void abandon(RuntimeException cause) {
    cancel();
    stopIfStalled();
  }

  /** Makes this send settle soon, even if the receiver does not answer. */
  void stopIfStalled() {
    if (!isSettled()) {
      owner.abandon(this);
    }
  }

  @Override
  public WaitReason waitReason() {
    List<Integer> peer = owner.port.ids(List.of(to));
    String call =
        "send(%s, to %s, tag %s)".formatted(Envelope.describe(data.type(), count), to, tag);
    return new WaitReason(call, peer, to == owner.port.rank() ? List.of() : peer, false, "");
  }

  @Override
  public Scope scope() {
    return owner.port.scope();
  }
}
