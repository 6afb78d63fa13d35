package io.muster.runtime.window;

import io.muster.runtime.control.Port;
import io.muster.runtime.control.Tokens;
import io.muster.runtime.data.FrameBuffer;
import io.muster.runtime.data.Operator;
import io.muster.runtime.data.Reduction;
import io.muster.runtime.data.ScratchPool;
import io.muster.runtime.data.Span;
import io.muster.runtime.transport.Header;
import io.muster.runtime.transport.Kind;
import io.muster.runtime.transport.OutboundMessage;
import io.muster.runtime.transport.Sink;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The target's side of one-sided access: the memory that one member has attached, in any window of
 * a communicator. All access happens under the runtime's lock and checks for a detach before every
 * fragment, which makes accumulates atomic and a detach final.
 *
 * <p>In a request's header, the tag names the region, the extent is the offset, the code is the op,
 * the stamp is a get's length, and the token comes back in the reply.
 */
final class Exposure {
  static final byte DONE = 0;
  static final byte DETACHED = 1;

  private final Port port;
  private final ScratchPool scratch;
  private final Tokens<Attached> regions = new Tokens<>();

  private static final class Attached {
    @Nullable Span memory;

    /** Replies that are still reading the memory. */
    final List<Reading> readings = new ArrayList<>(0);
  }

  private static final class Reading extends OutboundMessage {
    final Attached region;
    final int origin;

    Reading(Attached region, int origin) {
      this.region = region;
      this.origin = origin;
    }

    @Override
    protected void onSent() {
      region.readings.remove(this);
    }
  }

  Exposure(Port port, ScratchPool scratch) {
    this.port = port;
    this.scratch = scratch;
  }

  int attach(Span memory) {
    port.checkRoom(regions.size(), "attached regions");
    Attached region = new Attached();
    region.memory = memory;
    return regions.add(region);
  }

  void detach(int serial) {
    Attached region = regions.get(serial);
    if (region != null) {
      regions.remove(serial);
      withdraw(region).forEach(reading -> reply(reading.origin, reading.token, DETACHED, 0));
    }
  }

  void detachAll() {
    regions.drain().forEach(Exposure::withdraw);
  }

  private static List<Reading> withdraw(Attached region) {
    region.memory = null;
    region.readings.forEach(OutboundMessage::withdraw);
    return List.copyOf(region.readings);
  }

  Sink open(Header request) {
    Attached region = regions.get(request.tag);
    Span memory = region == null ? null : region.memory;
    if (region == null || memory == null || !fits(request, memory)) {
      reply(request.source, request.token, DETACHED, 0);
      return Sink.DISCARD;
    }
    if (request.kind == Kind.GET) {
      Reading reading = new Reading(region, request.source);
      reading.kind = Kind.WINDOW_REPLY;
      reading.token = request.token;
      reading.carry(memory, request.extent, (int) request.stamp);
      region.readings.add(reading);
      port.mailbox().send(request.source, reading);
      return Sink.DISCARD;
    }
    return accumulates(request) ? new Accumulation(region, request) : new Atomic(region, request);
  }

  private static boolean accumulates(Header request) {
    return request.kind == Kind.ACCUMULATE || request.kind == Kind.GET_AND_ACCUMULATE;
  }

  private static boolean fits(Header request, Span memory) {
    boolean bulk = request.kind == Kind.GET || accumulates(request);
    long length = request.kind == Kind.GET ? request.stamp : bulk ? request.count : 1;
    return (bulk ? request.type == memory.type() : memory.type().isInteger())
        && request.extent >= 0
        && length >= 0
        && length <= memory.length() - request.extent;
  }

  private void reply(int origin, int token, byte code, long oldValue) {
    OutboundMessage reply = new OutboundMessage();
    reply.kind = Kind.WINDOW_REPLY;
    reply.token = token;
    reply.code = code;
    reply.stamp = oldValue;
    port.mailbox().send(origin, reply);
  }

  /** A put is an accumulate that replaces. */
  private final class Accumulation implements Sink {
    private final Attached region;
    private final Header request;

    private final @Nullable Span previous;

    Accumulation(Attached region, Header request) {
      this.region = region;
      this.request = request;
      this.previous =
          request.kind == Kind.GET_AND_ACCUMULATE
              ? Span.allocate(request.type, request.count)
              : null;
    }

    @Override
    public void accept(FrameBuffer frame, int at, int index, int count) {
      Span memory = region.memory;
      if (memory == null || port.isFailed(request.source)) {
        return;
      }
      int first = request.extent + index;
      if (previous != null) {
        Span.copy(memory, first, previous, index, count);
      }
      Operator operator = Operator.ofCode(request.code);
      if (operator == Operator.REPLACE) {
        memory.readFrom(frame, at, first, count);
        return;
      }
      Span both = scratch.take(memory.type(), 2 * count);
      Span.copy(memory, first, both, 0, count);
      both.readFrom(frame, at, count, count);
      Reduction.of(operator).combine(both, 0, both, count, both, 0, count);
      Span.copy(both, 0, memory, first, count);
      scratch.give(both);
    }

    @Override
    public void complete() {
      if (previous == null || region.memory == null) {
        reply(request.source, request.token, region.memory == null ? DETACHED : DONE, 0);
        return;
      }
      OutboundMessage reply = new OutboundMessage();
      reply.kind = Kind.WINDOW_REPLY;
      reply.token = request.token;
      reply.carry(previous, 0, previous.length());
      port.mailbox().send(request.source, reply);
    }
  }

  /** The payload is the operand, then what a compare-and-exchange expects. */
  private final class Atomic implements Sink {
    private final Attached region;
    private final Header request;
    private final long[] operands = new long[2];

    Atomic(Attached region, Header request) {
      this.region = region;
      this.request = request;
    }

    @Override
    public void accept(FrameBuffer frame, int at, int index, int count) {
      Span.of(operands).readFrom(frame, at, index, count);
    }

    @Override
    public void complete() {
      Span memory = region.memory;
      if (memory == null) {
        reply(request.source, request.token, DETACHED, 0);
        return;
      }
      long old = memory.getLong(request.extent);
      if (request.kind == Kind.FETCH_AND_OP || old == operands[1]) {
        memory.setLong(request.extent, Operator.ofCode(request.code).apply(old, operands[0]));
      }
      reply(request.source, request.token, DONE, old);
    }
  }
}
