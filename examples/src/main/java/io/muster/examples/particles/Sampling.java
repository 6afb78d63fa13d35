package io.muster.examples.particles;

import io.muster.Communicator;
import java.util.function.IntFunction;

/**
 * A cloud, and the mean of its energy over blocks of steps. All but the cloud is alike on every
 * rank.
 */
final class Sampling {
  private static final int BLOCK_STEPS = 50;
  private static final double FRICTION = 0.01;
  private static final double NOISE = 0.2;

  Cloud cloud;
  long steps;
  long checksum;

  /** Over the last whole block. */
  double mean;

  private double meanBefore = Double.NaN;
  private double sum;

  Sampling(Cloud cloud) {
    this.cloud = cloud;
  }

  static Sampling redistribute(Communicator world, int savedRanks, IntFunction<Sampling> saved) {
    Sampling sampling = saved.apply(0);
    sampling.cloud = Cloud.redistribute(world, savedRanks, rank -> saved.apply(rank).cloud);
    return sampling;
  }

  /** Collective. */
  Sampling step(Communicator world, long step) {
    sum += cloud.step(world, step, FRICTION, NOISE).energy(world);
    if (++steps % BLOCK_STEPS == 0) {
      meanBefore = mean;
      mean = sum / BLOCK_STEPS;
      sum = 0;
    }
    return this;
  }

  /** The noise in a mean over {@code count} particles falls with the root of their number. */
  boolean hasConverged(int count) {
    return Math.abs(mean - meanBefore) < mean / Math.sqrt(count);
  }
}
