package io.muster.test.compare;

import io.muster.Op;
import io.muster.testkit.MusterTestKit;
import java.util.Arrays;

/** Prints the median seconds in which a kit of three JVMs starts, runs a reduction and stops. */
public final class KitCycles {
  private static final int CYCLES = 9;

  private KitCycles() {}

  public static void main(String[] args) {
    // Only to load the classes.
    cycle();
    double[] seconds = new double[CYCLES];
    Arrays.setAll(seconds, unused -> cycle());
    Arrays.sort(seconds);
    System.out.println("median " + seconds[CYCLES / 2]);
  }

  private static double cycle() {
    long start = System.nanoTime();
    try (MusterTestKit kit = MusterTestKit.builder().jvms(3).start()) {
      kit.run(rank -> rank.world().allReduce(1, Op.SUM));
    }
    return (System.nanoTime() - start) / 1e9;
  }
}
