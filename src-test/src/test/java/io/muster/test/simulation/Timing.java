package io.muster.test.simulation;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** How long things take, in nanoseconds. */
interface Timing {
  /** For bytes to cross a link. */
  long flight(int fromJvm, int toJvm);

  /** For a thread or an actor to get its turn. */
  long pause();

  /** For news from outside the links: a death, a connection, the launcher's word. */
  long news();

  /** For a notice or a start to get from an engine to one of its ranks. */
  default long relay() {
    return pause();
  }

  /** Every message takes one step, within a JVM too, and nothing else takes any time. */
  record Lockstep(long stepNanos) implements Timing {
    @Override
    public long flight(int fromJvm, int toJvm) {
      return stepNanos;
    }

    @Override
    public long pause() {
      return 0;
    }

    @Override
    public long news() {
      return 0;
    }
  }

  /** Long-tailed delays. Each seed has its own slow links, and its own idea of what is slowest. */
  final class Erratic implements Timing {
    private static final long FLIGHT_NANOS = 100_000;

    private final SplittableRandom random;
    private final Map<List<Integer>, Long> flights = new HashMap<>();
    private final long pauseNanos;
    private final long newsNanos;

    Erratic(SplittableRandom random) {
      this.random = random;
      pauseNanos = FLIGHT_NANOS << random.nextInt(7) >> 5;
      newsNanos = FLIGHT_NANOS << random.nextInt(8) >> 1;
    }

    @Override
    public long flight(int fromJvm, int toJvm) {
      if (fromJvm == toJvm) {
        return random.nextInt(4) == 0 ? pause() : 0;
      }
      return around(
          flights.computeIfAbsent(
              List.of(fromJvm, toJvm), pair -> FLIGHT_NANOS * (random.nextInt(8) == 0 ? 20 : 1)));
    }

    @Override
    public long pause() {
      return around(pauseNanos);
    }

    @Override
    public long news() {
      return around(newsNanos);
    }

    @Override
    public long relay() {
      return random.nextInt(4) == 0 ? news() : pause();
    }

    private long around(long nanos) {
      return random.nextLong(2 * nanos) * (random.nextInt(30) == 0 ? 40 : 1);
    }
  }
}
