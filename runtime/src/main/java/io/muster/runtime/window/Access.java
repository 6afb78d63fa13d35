package io.muster.runtime.window;

import io.muster.runtime.control.Port;
import io.muster.runtime.data.FrameBuffer;
import io.muster.runtime.data.Span;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.WaitReason;
import io.muster.runtime.transport.Kind;
import io.muster.runtime.transport.OutboundMessage;
import java.util.List;

/** One one-sided operation at its origin, and its event. */
final class Access<T> extends Promise<T> {
  /** The most old values that a target keeps for one origin. */
  private static final int PIECE_BYTES = 64 << 10;

  final Origin origin;
  final RegionId region;
  private final Kind kind;
  final OutboundMessage request = new OutboundMessage();

  /** Where a get's data goes. */
  Span into = Span.EMPTY;

  /**
   * Where the data lands first: {@link #into}, or a copy if that overlaps the region being read.
   */
  Span landing = Span.EMPTY;

  /** What an accumulate sends. A get-and-accumulate sends one piece of it for each reply. */
  Span operands = Span.EMPTY;

  /** The element of the region at which the operation begins. */
  int offset;

  /** How many elements have taken effect. The next request begins with the one after them. */
  int applied;

  private int pieceEnd;

  long number;

  Access(Port port, Origin origin, RegionId region, Kind kind) {
    super(
        port.scope(),
        () -> WaitReason.of("access to a " + region, port.ids(List.of(region.rank()))));
    this.origin = origin;
    this.region = region;
    this.kind = kind;
    request.kind = kind;
    request.tag = region.serial();
  }

  boolean isGet() {
    return kind == Kind.GET;
  }

  boolean returnsData() {
    return kind == Kind.GET || kind == Kind.GET_AND_ACCUMULATE;
  }

  boolean hasMorePieces() {
    return kind == Kind.GET_AND_ACCUMULATE && pieceEnd < operands.length();
  }

  /** Call it before each time that the request is sent. */
  void loadNextPiece(int attempt) {
    request.argument = offset + applied;
    request.stamp = Exposure.stamp(attempt, isGet() ? landing.length() - applied : 0);
    if (kind == Kind.ACCUMULATE || kind == Kind.GET_AND_ACCUMULATE) {
      int left = operands.length() - applied;
      int count = returnsData() ? Math.min(left, operands.type().elements(PIECE_BYTES)) : left;
      pieceEnd = applied + count;
      request.carry(operands, applied, count);
    }
  }

  /** The target has applied all that was last sent. */
  void onPieceApplied() {
    applied = pieceEnd;
  }

  boolean isAtomic() {
    return kind == Kind.FETCH_AND_OP || kind == Kind.COMPARE_AND_EXCHANGE;
  }

  void accept(FrameBuffer frame, int at, int index, int count) {
    if (!isSettled()) {
      landing.readFrom(frame, at, applied + index, count);
    }
  }
}
