package io.muster.runtime.status;

import io.muster.runtime.status.TraceEvent.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Records a timeline, up to {@value #MAX_EVENTS} events between two drains; more are counted and
 * dropped. It also tells a profile's {@link Activities} of each call. With neither, it costs a
 * caller a test or two of a field. Thread-safe.
 */
public final class Tracer {
  private static final int MAX_EVENTS = 200_000;

  private final boolean on;
  private final LongSupplier clock;
  private List<TraceEvent> events = new ArrayList<>();
  private @Nullable Activities profile;
  private long nextFlow;
  private long dropped;
  private int droppedFrom;

  public Tracer(boolean on, int jvm, LongSupplier clock) {
    this.on = on;
    this.clock = clock;
    this.nextFlow = (long) (jvm + 1) << 36;
  }

  /** Call it before any rank runs. */
  public void profileWith(Activities activities) {
    profile = activities;
  }

  /** Returns null unless the job is profiled. */
  public @Nullable Activities profile() {
    return profile;
  }

  /** Tells whether anything is recorded. */
  public boolean isOn() {
    return on || profile != null;
  }

  /** Returns the time to give to {@link #span} or its like later. */
  public long now() {
    return isOn() ? clock.getAsLong() : 0;
  }

  /** Returns the time to give to {@link #drawOnly} later. A profile needs none. */
  public long nowIfDrawing() {
    return on ? clock.getAsLong() : 0;
  }

  /** Records a call into Muster, which ends now. */
  public void span(int rank, String name, long startNanos) {
    drawOnly(rank, name, startNanos);
    if (profile != null) {
      profile.onCall(rank, startNanos);
    }
  }

  /** Records a named stretch of the user's own code, which ends now. */
  public void stretch(int rank, String name, long startNanos) {
    drawOnly(rank, name, startNanos);
    if (profile != null) {
      profile.onStretch(rank, name, startNanos);
    }
  }

  /** Records something that only the timeline shows. */
  public void drawOnly(int rank, String name, long startNanos) {
    if (on) {
      add(Kind.SPAN, rank, name, startNanos, clock.getAsLong() - startNanos, 0);
    }
  }

  /** This thread begins (true) or ends (false) a program or a task. */
  public void onUserCode(int rank, boolean begins) {
    if (profile != null) {
      profile.onUserCode(rank, begins);
    }
  }

  public void mark(int rank, String remark) {
    if (on) {
      add(Kind.MARK, rank, remark, clock.getAsLong(), 0, 0);
    }
  }

  /** Returns the stamp by which the receiver finds the other end of the arrow. */
  public long sent(int rank) {
    return on ? beginFlow(rank) : 0;
  }

  private synchronized long beginFlow(int rank) {
    add(Kind.SENT, rank, "message", clock.getAsLong(), 0, ++nextFlow);
    return nextFlow;
  }

  /** Draws the head of a message's arrow, on the calling thread's line. */
  public void received(int rank, long stamp) {
    if (on && stamp != 0) {
      add(Kind.RECEIVED, rank, "message", clock.getAsLong(), 0, stamp);
    }
  }

  private synchronized void add(
      Kind kind, int rank, String name, long start, long length, long flow) {
    if (events.size() < MAX_EVENTS) {
      events.add(
          new TraceEvent(kind, rank, Thread.currentThread().getId(), name, start, length, flow));
    } else {
      dropped++;
      droppedFrom = rank;
    }
  }

  public synchronized List<TraceEvent> drain() {
    List<TraceEvent> drained = events;
    events = new ArrayList<>();
    if (dropped > 0) {
      String remark = dropped + " events dropped for lack of room";
      drained.add(new TraceEvent(Kind.MARK, droppedFrom, 0, remark, clock.getAsLong(), 0, 0));
      dropped = 0;
    }
    return drained;
  }
}
