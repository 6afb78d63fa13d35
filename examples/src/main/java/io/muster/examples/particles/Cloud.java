package io.muster.examples.particles;

import io.muster.Communicator;
import io.muster.Op;
import io.muster.Slice;
import io.muster.examples.Block;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;

/**
 * The particles in one rank's stretch of a ring of cells. Each is pushed away from the fuller of
 * the cells beside it, and slowed by friction. Everything that ranks add up is a whole number, so
 * no bit depends on how many there are or on the order of the particles.
 */
final class Cloud {
  private static final int CELLS = 1024;
  private static final double PRESSURE = 0.05;

  // A particle is three neighbouring doubles, so that one slice moves any number of them.
  private static final int ID = 0;
  private static final int PLACE = 1;
  private static final int SPEED = 2;
  private static final int WIDTH = 3;

  /** Energy is added up in these parts of a unit. */
  private static final double ENERGY_SCALE = 1 << 20;

  private double[] particles;

  /** The particles in each cell of the ring. It follows from them, so no checkpoint holds it. */
  private transient long[] density = new long[0];

  private Cloud(double[] particles) {
    this.particles = particles;
  }

  /** Collective: makes a cloud that is crowded towards one end of the ring. */
  static Cloud initial(int count, Communicator world) {
    Block block = Block.of(count, world);
    double[] particles = new double[block.length() * WIDTH];
    for (int id = block.start(), at = 0; id < block.end(); id++, at += WIDTH) {
      particles[at + ID] = id;
      particles[at + PLACE] = CELLS * random(id, -1) * random(id, -2);
      particles[at + SPEED] = 2 * random(id, -3) - 1;
    }
    Cloud cloud = new Cloud(particles);
    cloud.migrate(world);
    return cloud;
  }

  /** Collective: the ranks read the saved clouds in turns, and send each particle to its owner. */
  static Cloud redistribute(Communicator world, int savedRanks, IntFunction<Cloud> saved) {
    List<double[]> parts = new ArrayList<>();
    for (int rank = world.rank(); rank < savedRanks; rank += world.size()) {
      parts.add(saved.apply(rank).particles);
    }
    Cloud cloud = new Cloud(parts.stream().flatMapToDouble(Arrays::stream).toArray());
    cloud.migrate(world);
    return cloud;
  }

  /** An {@code init} may run again, so the steps must not change what it starts from. */
  Cloud copy() {
    return new Cloud(particles.clone());
  }

  /** Collective: must come before the first step of a cloud that was made or read. */
  void countDensity(Communicator world) {
    density = new long[CELLS];
    for (int at = 0; at < particles.length; at += WIDTH) {
      density[(int) particles[at + PLACE]]++;
    }
    world.allReduce(Slice.of(density), Op.SUM);
  }

  /** Collective. {@code noise} is the largest random push. */
  Cloud step(Communicator world, long step, double friction, double noise) {
    double push = PRESSURE * CELLS / (double) Arrays.stream(density).sum();
    for (int at = 0; at < particles.length; at += WIDTH) {
      int cell = (int) particles[at + PLACE];
      long slope = density[(cell + 1) % CELLS] - density[(cell + CELLS - 1) % CELLS];
      double speed =
          particles[at + SPEED] * (1 - friction)
              - push * (double) slope
              + noise * (2 * random((long) particles[at + ID], step) - 1);
      particles[at + SPEED] = speed;
      particles[at + PLACE] = wrap(particles[at + PLACE] + speed);
    }
    migrate(world);
    countDensity(world);
    return this;
  }

  private static double wrap(double place) {
    double wrapped = place - CELLS * Math.floor(place / CELLS);
    // Just below zero, the sum rounds up to the ring's length.
    return wrapped < CELLS ? wrapped : 0;
  }

  private void migrate(Communicator world) {
    int ranks = world.size();
    int[] sendCounts = new int[ranks];
    for (int at = 0; at < particles.length; at += WIDTH) {
      sendCounts[owner(at, ranks)] += WIDTH;
    }
    int[] next = new int[ranks];
    for (int rank = 1; rank < ranks; rank++) {
      next[rank] = next[rank - 1] + sendCounts[rank - 1];
    }
    double[] sorted = new double[particles.length];
    for (int at = 0; at < particles.length; at += WIDTH) {
      int owner = owner(at, ranks);
      System.arraycopy(particles, at, sorted, next[owner], WIDTH);
      next[owner] += WIDTH;
    }
    int[] receiveCounts = new int[ranks];
    world.allToAll(Slice.of(sendCounts), Slice.of(receiveCounts));
    particles = new double[Arrays.stream(receiveCounts).sum()];
    world.allToAll(Slice.of(sorted), sendCounts, Slice.of(particles), receiveCounts);
  }

  private int owner(int at, int ranks) {
    long cell = (long) particles[at + PLACE];
    return (int) (cell * ranks / CELLS);
  }

  /** Collective: returns the mean kinetic energy of all particles. */
  double energy(Communicator world) {
    long sum = 0;
    for (int at = 0; at < particles.length; at += WIDTH) {
      sum += Math.round(ENERGY_SCALE * particles[at + SPEED] * particles[at + SPEED] / 2);
    }
    return (double) world.allReduce(sum, Op.SUM)
        / ENERGY_SCALE
        / (double) Arrays.stream(density).sum();
  }

  /** Collective: covers every bit of every particle. */
  long checksum(Communicator world) {
    long sum = 0;
    for (int at = 0; at < particles.length; at += WIDTH) {
      long hash = 0;
      for (int field = 0; field < WIDTH; field++) {
        hash = mix(hash + Double.doubleToLongBits(particles[at + field]));
      }
      sum += hash;
    }
    return world.allReduce(sum, Op.SUM);
  }

  /**
   * Returns a number from 0 to 1 that depends on the particle and the step, and not on the rank.
   */
  private static double random(long id, long step) {
    return (double) (mix(mix(id + 1) + step) >>> 11) / (double) (1L << 53);
  }

  private static long mix(long value) {
    long bits = (value ^ value >>> 31) * 0x9E3779B97F4A7C15L;
    bits = (bits ^ bits >>> 29) * 0xD1B54A32D192ED03L;
    return bits ^ bits >>> 32;
  }
}
