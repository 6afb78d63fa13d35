package io.muster.test.simulation;

import io.muster.runtime.event.Work;
import io.muster.runtime.transport.Station;
import io.muster.runtime.transport.Transport;

/**
 * A rank's own lock, for one thread. Its mail waits in the real {@link Station} until the JVM takes
 * that lock, or until a later event delivers one message as a thread without the JVM's lock would.
 */
final class SimulatedRankDriver extends SimulatedDriver {
  private final SimulatedDriver jvm;
  private final Station station;
  private int holds;
  private boolean deliveryIsDue;

  SimulatedRankDriver(SimulatedDriver jvm, Transport transport) {
    super(work -> {});
    this.jvm = jvm;
    station = new Station(transport, this);
    station.setWithJvm(true);
  }

  /** Tells whether it has mail for which no delivery has been planned, and takes it as planned. */
  boolean needsDelivery() {
    while (station.takeNeglected() != null) {
      // Every rank is asked after each event.
    }
    boolean needs = station.hasMail() && !deliveryIsDue;
    deliveryIsDue |= needs;
    return needs;
  }

  void deliverOne() {
    deliveryIsDue = false;
    holds++;
    station.setWithJvm(false);
    boolean unused = station.deliver();
    station.setWithJvm(true);
    holds--;
    if (station.needsJvm()) {
      locked(() -> {});
    }
  }

  @Override
  public void lock() {
    if (holds++ == 0) {
      station.flush();
      while (station.deliver()) {
        // The station does the work.
      }
    }
  }

  @Override
  public void unlock() {
    holds--;
  }

  @Override
  public Station station() {
    return station;
  }

  @Override
  public void withJvm(Runnable action) {
    station.withJvm(action);
  }

  @Override
  public void post(Runnable action) {
    jvm.post(() -> locked(action));
  }

  @Override
  public void offload(Work work) {
    jvm.offload(work);
  }
}
