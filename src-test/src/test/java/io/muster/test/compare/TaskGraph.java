package io.muster.test.compare;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.Task;
import io.muster.bootstrap.Muster;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * Times graphs of tasks in the manner of Task Bench. A graph has steps, each a row of tasks, and a
 * task takes the results of some tasks in the row before. Rank 0 submits them all. The twin is
 * {@code task_graph.c}, in which each rank runs its own columns and sends messages.
 *
 * <p>The first argument is the seconds of warm-up. Each other is a case, {@code
 * pattern:microseconds:bytes:steps}, with the length of a task and the size of its result. A case
 * is used for five graphs and a fifth of a second, and its time is then the median of five more.
 */
public final class TaskGraph {
  /** Starts a line with a case, the microseconds of one step, and the last row's checksum. */
  static final String LINE = "graph ";

  private static final long USE_NANOS = 200_000_000;
  private static final int GRAPHS = 5;

  private final Communicator world;
  private final Pattern pattern;
  private final long iterations;
  private final int length;
  private final int steps;
  private long checksum;

  /** Which tasks of the row before a task needs. */
  enum Pattern {
    /** Its own column and both neighbours. */
    STENCIL(1),
    /** Its own column and a partner, at a distance that doubles with each step. */
    FFT(4),
    /** Its parent in a binary tree. */
    TREE(4),
    INDEPENDENT(4);

    final int columnsPerRank;

    Pattern(int columnsPerRank) {
      this.columnsPerRank = columnsPerRank;
    }

    int[] inputs(int step, int column, int width) {
      int levels = Integer.SIZE - Integer.numberOfLeadingZeros(width - 1);
      IntStream columns =
          switch (this) {
            case STENCIL -> IntStream.of(column - 1, column, column + 1);
            case FFT -> IntStream.of(column, column ^ (1 << (step % levels)));
            case TREE -> IntStream.of(column / 2);
            case INDEPENDENT -> IntStream.empty();
          };
      return columns.filter(input -> step > 0 && input >= 0 && input < width).toArray();
    }

    String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  TaskGraph(Communicator world, String graphCase, double iterationsPerMicro) {
    String[] parts = graphCase.split(":", -1);
    this.world = world;
    this.pattern = Pattern.valueOf(parts[0].toUpperCase(Locale.ROOT));
    this.iterations = Math.round(Double.parseDouble(parts[1]) * iterationsPerMicro);
    this.length = Integer.parseInt(parts[2]) / Long.BYTES;
    this.steps = Integer.parseInt(parts[3]);
  }

  public static void main(String[] args) {
    Muster.run(
        rank -> {
          Communicator world = rank.world();
          double speed = iterationsPerMicro();
          world.barrier();
          if (world.rank() != 0) {
            return;
          }
          new TaskGraph(world, args[1], speed).use((long) (Double.parseDouble(args[0]) * 1e9));
          for (String graphCase : List.of(args).subList(1, args.length)) {
            TaskGraph graph = new TaskGraph(world, graphCase, speed);
            graph.use(USE_NANOS);
            long[] nanos =
                IntStream.range(0, GRAPHS).mapToLong(i -> graph.time()).sorted().toArray();
            double micros = nanos[GRAPHS / 2] / 1e3 / graph.steps;
            System.out.println(LINE + graphCase + " " + micros + " " + graph.checksum);
          }
        });
  }

  /** Work that neither compiler can shorten: each round needs the last. */
  static long compute(long iterations) {
    long state = iterations;
    for (long i = 0; i < iterations; i++) {
      state = (state ^ (state >>> 29)) * 0x5851f42d4c957f2dL + 1;
    }
    return state;
  }

  /** Takes the best of many tries, so that neither cold code nor another process counts. */
  static double iterationsPerMicro() {
    double best = 0;
    for (int i = 0; i < 2000; i++) {
      long start = System.nanoTime();
      long rounds = 50_000L + (compute(50_000) == 0 ? 1 : 0);
      best = Math.max(best, rounds * 1e3 / (System.nanoTime() - start));
    }
    return best;
  }

  private void use(long nanos) {
    for (long used = 0, graphs = 0; used < nanos || graphs < GRAPHS; graphs++) {
      used += time();
    }
  }

  /** Runs the graph once, and returns the nanoseconds from its first submit to its last result. */
  long time() {
    int width = pattern.columnsPerRank * world.size();
    int[][] inputs = new int[steps * width][];
    Arrays.setAll(inputs, i -> pattern.inputs(i / width, i % width, width));
    long start = System.nanoTime();
    // A task whose result no other takes is awaited here.
    List<Event<long[]>> leaves = new ArrayList<>();
    List<Event<long[]>> row = List.of();
    for (int step = 0; step < steps; step++) {
      List<Event<long[]>> next = new ArrayList<>(width);
      for (int column = 0; column < width; column++) {
        Task<long[]> task = task(row, inputs[step * width + column], column, iterations, length);
        next.add(world.submit(column / pattern.columnsPerRank, task));
      }
      row = next;
      if (pattern == Pattern.TREE || pattern == Pattern.INDEPENDENT) {
        leaves.addAll(row);
      }
    }
    Event.all(leaves).await();
    checksum = row.stream().mapToLong(result -> result.await()[0]).sum();
    return System.nanoTime() - start;
  }

  long checksum() {
    return checksum;
  }

  private static Task<long[]> task(
      List<Event<long[]>> row, int[] columns, int column, long iterations, int length) {
    Event<long[]> first = columns.length > 0 ? row.get(columns[0]) : null;
    Event<long[]> second = columns.length > 1 ? row.get(columns[1]) : null;
    Event<long[]> third = columns.length > 2 ? row.get(columns[2]) : null;
    return there -> {
      long[] result = new long[length];
      result[0] = mix(mix(mix(column + 1, first), second), third);
      result[length - 1] = compute(iterations);
      return result;
    };
  }

  private static long mix(long hash, Event<long[]> input) {
    return input == null ? hash : Long.rotateLeft(33 * hash, 7) + input.await()[0];
  }
}
