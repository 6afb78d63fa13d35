package io.muster.test.compare;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.bootstrap.Muster;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/**
 * Times a farm of tasks whose lengths vary a hundredfold, in random order. The best possible time
 * is their total divided by the cores that the ranks can use.
 */
public final class UnevenFarm {
  /** Starts a line with the farm's milliseconds, and the fewest that it could take. */
  static final String LINE = "farm ";

  private static final int FARMS = 3;
  private static final int TASKS_PER_CORE = 100;
  private static final int SHORTEST_MICROS = 500;

  private UnevenFarm() {}

  public static void main(String[] args) {
    Muster.run(
        rank -> {
          Communicator world = rank.world();
          double speed = TaskGraph.iterationsPerMicro();
          world.barrier();
          if (world.rank() == 0) {
            int cores = Runtime.getRuntime().availableProcessors();
            double[] micros =
                new Random(1)
                    .doubles((long) TASKS_PER_CORE * cores)
                    .map(exponent -> SHORTEST_MICROS * Math.pow(100, exponent))
                    .toArray();
            double[] millis = new double[FARMS];
            Arrays.setAll(millis, farm -> time(world, micros, speed));
            Arrays.sort(millis);
            double best = Arrays.stream(micros).sum() / 1e3 / cores;
            System.out.println(LINE + millis[FARMS / 2] + " " + best);
          }
        });
  }

  private static double time(Communicator world, double[] micros, double speed) {
    long start = System.nanoTime();
    List<Event<Long>> results =
        Arrays.stream(micros)
            .mapToLong(length -> Math.round(length * speed))
            .mapToObj(iterations -> world.submit(there -> TaskGraph.compute(iterations)))
            .toList();
    Event.all(results).await();
    return (System.nanoTime() - start) / 1e6;
  }
}
