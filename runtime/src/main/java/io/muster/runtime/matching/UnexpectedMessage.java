package io.muster.runtime.matching;

import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.FrameBuffer;
import io.muster.runtime.data.Span;
import io.muster.runtime.matching.KeyedQueues.Node;
import io.muster.runtime.transport.Sink;
import org.jspecify.annotations.Nullable;

/** A message that came before its receive: its envelope and, if it is eager, its data. */
final class UnexpectedMessage extends Envelope implements Sink {
  private static final int MAX_KEPT_BYTES = 1 << 10;
  private static final int TYPES = ElementType.values().length;

  private final Incoming owner;

  /** Small buffers from earlier messages, by element type. */
  private final @Nullable Span[] kept = new Span[TYPES];

  @SuppressWarnings("unchecked")
  private final @Nullable Node<UnexpectedMessage>[] nodes =
      (Node<UnexpectedMessage>[]) new Node<?>[Matcher.SHAPES];

  long order;
  Span data = Span.EMPTY;
  boolean filled;

  /** The receive that matched this message while its fragments were still coming. */
  @Nullable Receive claimant;

  UnexpectedMessage(Incoming owner) {
    this.owner = owner;
  }

  /** Makes room in {@link #data}. */
  void reserve(ElementType type, int count) {
    Span room = kept[type.ordinal()];
    if (type.bytes(count) > MAX_KEPT_BYTES) {
      room = owner.buffers.take(type, count);
    } else if (room == null || room.length() < count) {
      room = Span.allocate(type, count);
      kept[type.ordinal()] = room;
    }
    data = room;
  }

  /** Gives the buffer back. Call it once all of the data has come and has been copied out. */
  void release() {
    if (data.bytes() > MAX_KEPT_BYTES) {
      owner.buffers.give(data);
    }
    data = Span.EMPTY;
  }

  Node<UnexpectedMessage> node(int shape) {
    Node<UnexpectedMessage> node = nodes[shape];
    if (node == null) {
      node = new Node<>(this);
      nodes[shape] = node;
    }
    return node;
  }

  @Override
  public void accept(FrameBuffer frame, int at, int index, int elements) {
    data.readFrom(frame, at, index, elements);
  }

  @Override
  public void complete() {
    filled = true;
    if (claimant != null) {
      owner.handOver(this, claimant);
    }
  }
}
