package io.muster.runtime.transport;

/** A rank's lock, which the holder of the JVM's lock takes before it touches that rank's state. */
public interface Guard {
  void lock();

  void unlock();
}
