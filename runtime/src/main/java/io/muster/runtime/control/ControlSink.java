package io.muster.runtime.control;

import io.muster.runtime.data.FrameBuffer;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.data.Span;
import io.muster.runtime.event.Failure;
import io.muster.runtime.event.OutOfHeapException;
import io.muster.runtime.event.Result;
import io.muster.runtime.transport.Sink;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes in one control message: first its record, then each large value straight into the pieces
 * that will keep it. A value that does not fit the heap is skipped, and its {@link Result} is a
 * failure, which the protocol passes on like any other.
 */
final class ControlSink implements Sink {
  private final ControlCodec codec;
  private final byte[] head;
  private final Supplier<String> holder;
  private final Consumer<ControlMessage> receiver;
  private final List<Part> parts = new ArrayList<>(1);
  private @Nullable ControlMessage message;
  private int current;
  private int filled;

  /** A stretch of the payload. Its memory is null if the stretch is skipped. */
  private record Part(@Nullable Span memory, int length) {}

  ControlSink(
      ControlCodec codec,
      int headBytes,
      Supplier<String> holder,
      Consumer<ControlMessage> receiver) {
    this.codec = codec;
    this.head = new byte[headBytes];
    this.holder = holder;
    this.receiver = receiver;
    parts.add(new Part(Span.ofObject(head), headBytes));
  }

  @Override
  public void accept(FrameBuffer frame, int at, int index, int count) {
    for (int done = 0; done < count; ) {
      Part part = parts.get(current);
      int run = Math.min(count - done, part.length() - filled);
      if (part.memory() != null) {
        part.memory().readFrom(frame, at + done, filled, run);
      }
      done += run;
      filled += run;
      if (filled == part.length()) {
        filled = 0;
        if (current++ == 0) {
          message = codec.decodeHead(head, this::reserve);
        }
      }
    }
  }

  private Result reserve(int length, byte[] arrayTable) {
    Pieces value;
    try {
      value = Pieces.allocate(length, arrayTable, false);
    } catch (OutOfMemoryError e) {
      parts.add(new Part(null, length));
      return Result.failed(Failure.of(new OutOfHeapException(holder.get(), length, e)));
    }
    parts.add(new Part(Span.ofObject(value), length));
    return Result.of(value);
  }

  @Override
  public void complete() {
    receiver.accept(Objects.requireNonNull(message));
  }
}
