package io.muster.test.compare;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.Task;
import io.muster.bootstrap.Muster;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.DoubleStream;

/**
 * Times a farm of tasks whose lengths vary a hundredfold, in random order. The best possible time
 * is that of the same work in one equal task for each core. The argument is the shortest length, in
 * microseconds.
 */
public final class UnevenFarm {
  /** Starts a line with the farm's milliseconds, and the fewest that it could take. */
  static final String LINE = "farm ";

  private static final int FARMS = 3;
  private static final int TASKS_PER_CORE = 100;

  private UnevenFarm() {}

  public static void main(String[] args) {
    int shortestMicros = Integer.parseInt(args[0]);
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
                    .map(exponent -> shortestMicros * Math.pow(100, exponent))
                    .toArray();
            double total = Arrays.stream(micros).sum();
            double[] even = DoubleStream.generate(() -> total / cores).limit(cores).toArray();
            double[] uneven = new double[FARMS];
            double[] best = new double[FARMS];
            for (int farm = 0; farm < FARMS; farm++) {
              uneven[farm] = time(micros, speed, (i, task) -> world.submit(task));
              best[farm] = time(even, speed, (i, task) -> world.submit(i % world.size(), task));
            }
            Arrays.sort(uneven);
            Arrays.sort(best);
            System.out.println(LINE + uneven[FARMS / 2] + " " + best[FARMS / 2]);
          }
        });
  }

  private static double time(
      double[] micros, double speed, BiFunction<Integer, Task<Long>, Event<Long>> submit) {
    long start = System.nanoTime();
    List<Event<Long>> results = new ArrayList<>();
    for (int i = 0; i < micros.length; i++) {
      long iterations = Math.round(micros[i] * speed);
      results.add(submit.apply(i, there -> TaskGraph.compute(iterations)));
    }
    Event.all(results).await();
    return (System.nanoTime() - start) / 1e6;
  }
}
