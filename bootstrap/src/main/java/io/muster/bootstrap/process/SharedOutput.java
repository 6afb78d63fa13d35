package io.muster.bootstrap.process;

import io.muster.bootstrap.control.DaemonThreads;
import io.muster.bootstrap.control.Destination;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/** A stream that several writers share, as {@link LineMerger} describes. Thread-safe. */
public final class SharedOutput {
  /** Fair, so that a writer that floods cannot keep another from finishing its line. */
  private final ReentrantLock lock = new ReentrantLock(true);

  private final Condition tickWanted = lock.newCondition();
  private final LineMerger merger;

  private SharedOutput(Destination destination) {
    merger = new LineMerger(destination);
  }

  public static SharedOutput start(Destination destination) {
    SharedOutput output = new SharedOutput(destination);
    DaemonThreads.start("lines", output::tick);
    return output;
  }

  /** Adds a writer, whose text is given to {@code sink} when its turn comes. */
  public OutputSink writer(Consumer<byte[]> sink) {
    LineMerger.Source source = new LineMerger.Source(sink);
    return new OutputSink() {
      @Override
      public void write(byte[] bytes, int from, int to) {
        locked(() -> merger.write(source, bytes, from, to));
      }

      @Override
      public void end() {
        locked(() -> merger.end(source));
      }
    };
  }

  /** Prints all that is held, and then runs an action at the start of a line. */
  void interject(Runnable action) {
    locked(
        () -> {
          merger.cutOpenLine();
          action.run();
        });
  }

  private void locked(Runnable action) {
    lock.lock();
    try {
      action.run();
      if (merger.wantsTick()) {
        tickWanted.signal();
      }
    } finally {
      lock.unlock();
    }
  }

  private void tick() throws InterruptedException {
    while (true) {
      lock.lock();
      try {
        while (!merger.wantsTick()) {
          tickWanted.await();
        }
      } finally {
        lock.unlock();
      }
      Thread.sleep(LineMerger.TICK_MILLIS);
      locked(merger::tick);
    }
  }
}
