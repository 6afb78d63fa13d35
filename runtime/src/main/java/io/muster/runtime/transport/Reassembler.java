package io.muster.runtime.transport;

import io.muster.runtime.data.FrameBuffer;
import io.muster.runtime.link.Link;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The receiving half of a channel: hands each lane's fragments to its message's sink. */
final class Reassembler implements Link.Reader {
  private final int jvm;
  private final Transport transport;
  private final Incoming[] lanes = new Incoming[Fragmenter.LANES];

  long messagesReceived;
  long bytesReceived;

  private static final class Incoming extends Header {
    @Nullable Sink sink;
    @Nullable Guard guard;
    int received;
  }

  Reassembler(int jvm, Transport transport) {
    this.jvm = jvm;
    this.transport = transport;
    for (int i = 0; i < lanes.length; i++) {
      lanes[i] = new Incoming();
    }
  }

  @Override
  public void onFrame(FrameBuffer frame, int at, int bytes) {
    int first = bytes < Fragmenter.LEAD_BYTES ? 0 : frame.bytes().get(at);
    int lane = first & Fragmenter.LANE_MASK;
    check(lane < lanes.length, "names no lane");
    Incoming message = lanes[lane];
    Sink sink = message.sink;
    switch (first - lane) {
      case Fragmenter.FIRST -> {
        check(sink == null && bytes >= Header.BYTES, "begins a message out of turn");
        message.read(frame.bytes(), at);
        message.received = 0;
        int count = fragmentCount(message, bytes - Header.BYTES);
        messagesReceived++;
        bytesReceived += message.type.bytes(message.count);
        Inbox inbox = transport.inboxOf(message.endpoint);
        Guard guard = lock(inbox.guard());
        try {
          message.guard = guard;
          sink = inbox.open(jvm, message, count == message.count);
          deliver(message, sink, frame, at + Header.BYTES, count);
        } finally {
          unlock(guard);
        }
      }
      case Fragmenter.MORE -> {
        if (sink == null) {
          throw malformed("continues no message");
        }
        int count = fragmentCount(message, bytes - Fragmenter.LEAD_BYTES);
        Guard guard = lock(message.guard);
        try {
          deliver(message, sink, frame, at + Fragmenter.LEAD_BYTES, count);
        } finally {
          unlock(guard);
        }
      }
      case Fragmenter.ABORT -> abort(message);
      default -> throw malformed("is of no known kind");
    }
  }

  private int fragmentCount(Incoming message, int bytes) {
    int count = message.type.elements(bytes);
    check(message.count >= 0 && count <= message.count - message.received, "overruns its message");
    return count;
  }

  private static void deliver(Incoming message, Sink sink, FrameBuffer frame, int at, int count) {
    if (count > 0) {
      sink.accept(frame, at, message.received, count);
      message.received += count;
    }
    if (message.received < message.count) {
      message.sink = sink;
    } else {
      message.sink = null;
      sink.complete();
    }
  }

  void abortAll() {
    for (Incoming message : lanes) {
      abort(message);
    }
  }

  private static void abort(Incoming message) {
    Sink sink = message.sink;
    message.sink = null;
    if (sink != null) {
      Guard guard = lock(message.guard);
      try {
        sink.abort();
      } finally {
        unlock(guard);
      }
    }
  }

  private static @Nullable Guard lock(@Nullable Guard guard) {
    if (guard != null) {
      guard.lock();
    }
    return guard;
  }

  private static void unlock(@Nullable Guard guard) {
    if (guard != null) {
      guard.unlock();
    }
  }

  void forEachUnfinished(Consumer<Header> visitor) {
    for (Incoming message : lanes) {
      if (message.sink != null) {
        visitor.accept(message);
      }
    }
  }

  private void check(boolean holds, String otherwise) {
    if (!holds) {
      throw malformed(otherwise);
    }
  }

  private IllegalStateException malformed(String how) {
    return new IllegalStateException("a frame from JVM " + jvm + " " + how);
  }
}
