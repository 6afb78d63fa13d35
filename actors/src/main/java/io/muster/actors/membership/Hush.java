package io.muster.actors.membership;

import io.muster.runtime.settings.Setting;
import io.muster.runtime.settings.Settings;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.apache.pekko.actor.setup.Setup;

/**
 * A short spell after a death in which Pekko's remoting and cluster stand still. They react to a
 * closed socket with tens of milliseconds of cold code, just when the ranks need the cores to
 * recover. However many JVMs die, they still get half of the time. Thread-safe.
 */
public final class Hush extends Setup {
  private static final Duration LONGEST = Duration.ofMillis(250);

  /** A spell must stay far too short to be taken for silence. */
  private static final int SPELLS_PER_SILENCE = 20;

  private final long lengthNanos;
  private final LongSupplier clock;
  private final CountDownLatch lifted = new CountDownLatch(1);
  private volatile long endNanos;

  Hush(Duration length, LongSupplier clock) {
    this.lengthNanos = length.toNanos();
    this.clock = clock;
    this.endNanos = clock.getAsLong() - lengthNanos;
  }

  public static Hush of(Settings settings) {
    return new Hush(lengthFor(settings), System::nanoTime);
  }

  static Duration lengthFor(Settings settings) {
    if (settings.text(Setting.LINK).equals("pekko")) {
      // These ranks need Pekko to recover.
      return Duration.ZERO;
    }
    Duration share = settings.duration(Setting.SILENCE_TIMEOUT).dividedBy(SPELLS_PER_SILENCE);
    return share.compareTo(LONGEST) < 0 ? share : LONGEST;
  }

  synchronized void begin() {
    long now = clock.getAsLong();
    if (now - endNanos >= lengthNanos) {
      endNanos = now + lengthNanos;
    }
  }

  /** Holds nothing back any more, since the node is stopping. */
  public void lift() {
    lifted.countDown();
  }

  /** Returns the task itself, or during a spell one that first waits for its end. */
  Runnable hold(Runnable task) {
    long end = endNanos;
    return end - clock.getAsLong() > 0 ? new Held(this, task, end) : task;
  }

  /** Not a lambda, whose first use would cost the recovery a millisecond. */
  private record Held(Hush hush, Runnable task, long endNanos) implements Runnable {
    @Override
    public void run() {
      try {
        boolean unused = hush.lifted.await(endNanos - hush.clock.getAsLong(), TimeUnit.NANOSECONDS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      task.run();
    }
  }
}
