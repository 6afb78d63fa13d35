package io.muster.runtime.window;

import io.muster.runtime.control.Port;
import io.muster.runtime.control.Tokens;
import io.muster.runtime.data.Elements;
import io.muster.runtime.data.FrameBuffer;
import io.muster.runtime.data.Operator;
import io.muster.runtime.data.ScratchPool;
import io.muster.runtime.data.Span;
import io.muster.runtime.transport.Header;
import io.muster.runtime.transport.Kind;
import io.muster.runtime.transport.OutboundMessage;
import io.muster.runtime.transport.Sink;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The target's side of one-sided access by message, to the memory that one member has attached in
 * any window of a communicator. It runs under the runtime's lock and checks for a detach before
 * every fragment, which makes a detach final. It changes memory only while it holds that memory's
 * {@link Gate}, as an origin does that goes by load and store. If it cannot get the gate, it turns
 * the request away, and {@link Origin} sends it again.
 *
 * <p>In a request's header, the tag names the region, the argument is the offset, the code is the
 * op, the stamp holds the attempt and a get's length, and the token comes back in the reply.
 */
final class Exposure {
  static final byte DONE = 0;
  static final byte DETACHED = 1;

  /** The reply's stamp says how many elements were applied before that. */
  static final byte TURNED_AWAY = 2;

  private final Port port;
  private final ScratchPool scratch;
  private final Tokens<Attached> regions = new Tokens<>();

  private static final class Attached {
    final Attachment attachment;
    final Vicinity vicinity;

    /** Replies that are still reading the memory. */
    final List<Reading> readings = new ArrayList<>(0);

    /** By origin, the last attempt of which a request was turned away. */
    @Nullable Map<Integer, Integer> turnedAway;

    Attached(Attachment attachment, Vicinity vicinity) {
      this.attachment = attachment;
      this.vicinity = vicinity;
    }

    /**
     * Takes the gates. If it cannot, it notes that the origin's later requests must be turned away
     * too.
     */
    boolean enterFor(Header request) {
      if (attachment.enterAll(vicinity)) {
        return true;
      }
      turnedAway = turnedAway != null ? turnedAway : new HashMap<>();
      turnedAway.put(request.source, attemptOf(request));
      return false;
    }

    boolean mustTurnAway(Header request) {
      return turnedAway != null
          && Integer.valueOf(attemptOf(request)).equals(turnedAway.get(request.source));
    }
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

  static long stamp(int attempt, int length) {
    return (long) attempt << Integer.SIZE | length;
  }

  private static int attemptOf(Header request) {
    return (int) (request.stamp >> Integer.SIZE);
  }

  /** Throws if there is no room for one more region. */
  void checkRoom() {
    port.checkRoom(regions.size(), "attached regions");
  }

  int attach(Attachment attachment, Vicinity vicinity) {
    return regions.add(new Attached(attachment, vicinity));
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
    region.attachment.detach();
    region.readings.forEach(OutboundMessage::withdraw);
    return List.copyOf(region.readings);
  }

  Sink open(Header request) {
    Attached region = regions.get(request.tag);
    Span memory = region == null ? null : region.attachment.memory();
    if (region == null || memory == null || !fits(request, memory)) {
      reply(request.source, request.token, DETACHED, 0);
      return Sink.DISCARD;
    }
    if (request.kind == Kind.GET && region.mustTurnAway(request)) {
      reply(request.source, request.token, TURNED_AWAY, 0);
      return Sink.DISCARD;
    } else if (request.kind == Kind.GET) {
      Reading reading = new Reading(region, request.source);
      reading.kind = Kind.WINDOW_REPLY;
      reading.token = request.token;
      reading.carry(memory, request.argument, (int) request.stamp);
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
    long length = request.kind == Kind.GET ? (int) request.stamp : bulk ? request.count : 1;
    return (bulk ? request.type == memory.type() : memory.type().isInteger())
        && request.argument >= 0
        && length >= 0
        && length <= memory.length() - request.argument;
  }

  private void reply(int origin, int token, byte code, long stamp) {
    OutboundMessage reply = new OutboundMessage();
    reply.kind = Kind.WINDOW_REPLY;
    reply.token = token;
    reply.code = code;
    reply.stamp = stamp;
    port.mailbox().send(origin, reply);
  }

  /** A put is an accumulate that replaces. */
  private final class Accumulation implements Sink {
    private final Attached region;
    private final Header request;

    private final @Nullable Span previous;
    private int applied;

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
      Span memory = region.attachment.memory();
      if (memory == null
          || port.isFailed(request.source)
          || region.mustTurnAway(request)
          || !region.enterFor(request)) {
        return;
      }
      try {
        apply(memory, frame, at, index, count);
        applied += count;
      } finally {
        region.attachment.leaveAll();
      }
    }

    private void apply(Span memory, FrameBuffer frame, int at, int index, int count) {
      int first = request.argument + index;
      if (previous != null) {
        Span.copy(memory, first, previous, index, count);
      }
      Operator operator = Operator.ofCode(request.code);
      if (operator == Operator.REPLACE) {
        memory.readFrom(frame, at, first, count);
        return;
      }
      Span operands = scratch.take(memory.type(), count);
      operands.readFrom(frame, at, 0, count);
      Elements.combine(operator, operands, 0, memory, first, count);
      scratch.give(operands);
    }

    @Override
    public void complete() {
      if (region.attachment.memory() == null) {
        reply(request.source, request.token, DETACHED, 0);
        return;
      }
      OutboundMessage reply = new OutboundMessage();
      reply.kind = Kind.WINDOW_REPLY;
      reply.token = request.token;
      reply.code = region.mustTurnAway(request) ? TURNED_AWAY : DONE;
      reply.stamp = applied;
      if (previous != null) {
        reply.carry(previous, 0, applied);
      }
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
      Span memory = region.attachment.memory();
      if (memory == null) {
        reply(request.source, request.token, DETACHED, 0);
      } else if (region.mustTurnAway(request) || !region.enterFor(request)) {
        reply(request.source, request.token, TURNED_AWAY, 0);
      } else {
        reply(request.source, request.token, DONE, updateAndLeave(memory));
      }
    }

    private long updateAndLeave(Span memory) {
      try {
        Operator op = Operator.ofCode(request.code);
        boolean compares = request.kind == Kind.COMPARE_AND_EXCHANGE;
        return Attachment.update(memory, request.argument, op, operands[0], compares, operands[1]);
      } finally {
        region.attachment.leaveAll();
      }
    }
  }
}
