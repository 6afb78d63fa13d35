package io.muster.examples.bench;

import com.sun.management.ThreadMXBean;
import io.muster.Communicator;
import io.muster.Op;
import io.muster.Slice;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import org.jspecify.annotations.Nullable;

/**
 * Times operations. The C twin in {@code src-test/src/c} follows the same method; change both or
 * neither.
 *
 * <p>A <em>sample</em> is the time of a batch of calls that lasts at least 5 µs, so that reading
 * the clock adds under 1%. A <em>round</em> is a barrier, about 10 ms of samples, and a reduction
 * of the time that they took. All ranks plan the next round from that reduced time, so they make
 * the same calls. Warm-up rounds run the same code as measured rounds, and choose the batch's size.
 * Each figure is that of the slowest rank.
 */
final class Sampler {
  private static final long BATCH_NANOS = 5_000;
  private static final long ROUND_NANOS = 10_000_000;
  private static final int MIN_SAMPLES = 10;
  private static final int MAX_SAMPLES = 1 << 17;

  /**
   * The calls that a warm-up needs, since the optimizing compiler compiles a method after about
   * 15,000. A slow call needs fewer, because its loops are compiled sooner.
   */
  private static final long WARM_CALLS = 20_000;

  private static final long SLOW_CALL_NANOS = 100_000;

  private final Communicator world;
  private final long measureNanos;
  private final long maxWarmUpNanos;
  private final long[] samples = new long[MAX_SAMPLES];
  private final @Nullable CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
  private final ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);

  /**
   * The last round's duration in nanoseconds, and the milliseconds that the JIT compiler worked in
   * it. Each is the maximum over the ranks.
   */
  private final long[] agreed = new long[2];

  private long compiledMillis;
  private long allocatedBytes;

  private record Pace(int batch, int samplesPerRound) {}

  Sampler(Communicator world, long measureNanos, long maxWarmUpNanos) {
    this.world = world;
    this.measureNanos = measureNanos;
    this.maxWarmUpNanos = maxWarmUpNanos;
  }

  /**
   * Checks an operation's result, warms the operation up, and times it. It then checks the result
   * again, now that the code is compiled. This is a collective.
   */
  Measurement measure(String name, int bytes, TimedOperation operation) {
    check(operation);
    Pace pace = warmUp(operation.call());
    allocatedBytes = 0;
    int count = 0;
    for (long spent = 0; (spent < measureNanos || count < MIN_SAMPLES) && count < MAX_SAMPLES; ) {
      int more = Math.min(pace.samplesPerRound(), MAX_SAMPLES - count);
      spent += round(operation.call(), pace.batch(), count, count + more);
      count += more;
    }
    check(operation);
    operation.release().run();

    int batch = pace.batch() * operation.repeats();
    double allocated =
        threads.isThreadAllocatedMemoryEnabled()
            ? (double) allocatedBytes / count / batch
            : Double.NaN;
    return world.allReduceObject(
        Measurement.of(name, bytes, samples, count, batch, allocated), Measurement::worst);
  }

  private void check(TimedOperation operation) {
    operation.clear().run();
    world.barrier();
    operation.call().run();
    world.barrier();
    operation.check().run();
  }

  /** Runs until no JVM has compiled anything of note for half the measuring time. */
  private Pace warmUp(Runnable call) {
    Pace pace = new Pace(1, 1);
    long batchNanos = Math.max(BATCH_NANOS, 2 * measureNanos / MAX_SAMPLES);
    long spent = 0;
    long quiet = 0;
    long calls = 0;
    long fastest = Long.MAX_VALUE;
    boolean warm = false;
    while (!warm && spent < maxWarmUpNanos) {
      long nanos = round(call, pace.batch(), 0, pace.samplesPerRound());
      long made = (long) pace.batch() * pace.samplesPerRound();
      long callNanos = Math.max(1, nanos / made);
      spent += nanos;
      calls += made;
      quiet = agreed[1] > 1 ? 0 : quiet + nanos;
      warm = quiet >= measureNanos / 2 && (calls >= WARM_CALLS || callNanos >= SLOW_CALL_NANOS);

      // One disturbed round must not leave a batch that is too short for the clock.
      fastest = Math.min(fastest, callNanos);
      long batch = (batchNanos + fastest - 1) / fastest;
      long fitting = Math.max(1, ROUND_NANOS / (batch * callNanos));
      pace = new Pace((int) batch, (int) Math.min(fitting, 4L * pace.samplesPerRound()));
    }
    return pace;
  }

  /** Takes samples {@code from} up to {@code to}, and returns how long the slowest rank took. */
  private long round(Runnable call, int batch, int from, int to) {
    world.barrier();
    long allocatedBefore = threads.getCurrentThreadAllocatedBytes();
    long start = System.nanoTime();
    long last = start;
    for (int i = from; i < to; i++) {
      long now = runBatch(call, batch);
      samples[i] = now - last;
      last = now;
    }
    allocatedBytes += threads.getCurrentThreadAllocatedBytes() - allocatedBefore;

    long compiledBefore = compiledMillis;
    compiledMillis = compiler == null ? 0 : compiler.getTotalCompilationTime();
    agreed[0] = last - start;
    agreed[1] = compiledMillis - compiledBefore;
    world.allReduce(Slice.of(agreed), Op.MAX);
    return agreed[0];
  }

  /**
   * Runs one batch, and returns the time at its end. This is a separate method so that it is called
   * often enough to be compiled as a whole.
   */
  private static long runBatch(Runnable call, int batch) {
    for (int i = 0; i < batch; i++) {
      call.run();
    }
    return System.nanoTime();
  }
}
