package io.muster.test.simulation;

import io.muster.runtime.link.StreamLink;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;

/** One end of a connection that delays bytes, cuts them anywhere, and loses them at a reset. */
final class SimulatedLink extends StreamLink {
  /** The largest frame that the small buffers here can take. */
  static final int MAX_FRAME_BYTES = 1 << 10;

  private static final int WINDOW_BYTES = 8 << 10;
  private static final int INBOUND_BYTES = 4 << 10;

  private final SimulatedJob job;
  private final SimulatedJvm home;

  /** On their way to this end, in order. */
  private final ArrayDeque<Segment> inFlight = new ArrayDeque<>();

  private SimulatedLink peer = this;
  private long lastArrivalNanos;
  private boolean down;

  private record Segment(long arrivalNanos, ByteBuffer bytes) {}

  /** Makes a link from a JVM to itself, unless it is then {@linkplain #join joined} to another. */
  SimulatedLink(SimulatedJob job, SimulatedJvm home) {
    super(ByteBuffer.allocate(WINDOW_BYTES), ByteBuffer.allocate(INBOUND_BYTES));
    this.job = job;
    this.home = home;
  }

  void join(SimulatedLink other) {
    peer = other;
    other.peer = this;
  }

  @Override
  protected void fill(ByteBuffer buffer) {
    while (buffer.hasRemaining()
        && !inFlight.isEmpty()
        && inFlight.element().arrivalNanos() <= job.eventQueue.now()) {
      ByteBuffer bytes = inFlight.element().bytes();
      int count = Math.min(buffer.remaining(), bytes.remaining());
      buffer.put(bytes.slice(bytes.position(), count));
      if (!bytes.position(bytes.position() + count).hasRemaining()) {
        inFlight.remove();
      }
    }
  }

  @Override
  protected boolean push() {
    if (down || window.unwrittenBytes() == 0) {
      return false;
    }
    ByteBuffer unwritten = window.unwritten();
    boolean cut = job.isLossy() && job.random.nextInt(8) == 0;
    byte[] bytes =
        new byte[cut ? 1 + job.random.nextInt(unwritten.remaining()) : unwritten.remaining()];
    unwritten.get(bytes);
    window.wrote(bytes.length);
    if (!job.isLossy()) {
      // Nothing will be sent again, so the small window need not cost round trips.
      window.acknowledge(window.written());
    }
    job.journal.sent(bytes);
    peer.expect(bytes, job.timing.flight(home.index, peer.home.index));
    return true;
  }

  private void expect(byte[] bytes, long flightNanos) {
    long now = job.eventQueue.now();
    lastArrivalNanos = Math.max(lastArrivalNanos, now + flightNanos);
    inFlight.add(new Segment(lastArrivalNanos, ByteBuffer.wrap(bytes)));
    home.after(lastArrivalNanos - now + job.timing.pause(), () -> {});
  }

  /** Loses what is in flight both ways, and resumes later if both JVMs still live. */
  void reset() {
    if (down) {
      return;
    }
    job.journal.note("link reset", home + " and " + peer.home);
    for (SimulatedLink end : List.of(this, peer)) {
      end.down = true;
      end.inFlight.clear();
    }
    job.eventQueue.after(
        job.timing.news(),
        () -> {
          if (home.isAlive() && peer.home.isAlive()) {
            resume();
            peer.resume();
          }
        });
  }

  private void resume() {
    down = false;
    window.acknowledge(peer.received());
    window.rewind();
    home.after(job.timing.pause(), () -> {});
  }

  /** This end's JVM has died, and the last of what it wrote may never arrive. */
  void loseTail() {
    for (int lost = job.random.nextInt(peer.inFlight.size() + 1); lost > 0; lost--) {
      peer.inFlight.removeLast();
    }
  }
}
