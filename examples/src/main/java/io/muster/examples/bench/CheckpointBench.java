package io.muster.examples.bench;

import io.muster.Communicator;
import io.muster.Op;
import io.muster.Rank;
import io.muster.Resilient;
import io.muster.Slice;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Times checkpoints of an array of doubles, beside two baselines: a plain copy into an existing
 * array, and a plain write with a sync. All ranks do each of these at once, and the slowest rank
 * counts.
 *
 * <p>A checkpoint precedes every step, and has two times, both from the end of the step before. The
 * <em>stall</em> lasts until the next step starts, and the time to the disk lasts until the
 * manifest appears.
 */
final class CheckpointBench {
  private static final List<String> NAMES =
      List.of("checkpoint-stall", "plain-copy", "checkpoint-disk", "plain-write");

  /** The first checkpoints also allocate their buffers. */
  private static final int WARM_UP = 3;

  private static final int SAMPLES = 7;
  private static final int WRITE_BYTES = 1 << 20;

  /**
   * A pause in which the copy to the keeper and the deletion of an old checkpoint can finish, so
   * that they do not disturb the timings.
   */
  private static final long QUIET_MILLIS = 500;

  private static final long DEADLINE_NANOS = 300_000_000_000L;

  private final Path folder;
  private final double[] copy;
  private final long[][] nanos = new long[NAMES.size()][SAMPLES];
  private long stepEndNanos = System.nanoTime();

  private CheckpointBench(Path folder, int bytes) {
    this.folder = folder;
    this.copy = new double[bytes / Double.BYTES];
  }

  /**
   * Runs the benchmark, as a collective. It works in a new folder inside {@code parent}, and
   * deletes that folder afterwards.
   */
  static List<Measurement> measure(Rank rank, Path parent, int bytes) throws IOException {
    String name = Resilient.setUp(rank, world -> newFolder(world, parent, bytes));
    Path folder = Path.of(name);
    CheckpointBench bench = new CheckpointBench(folder, bytes);
    Resilient.from(world -> new double[bytes / Double.BYTES])
        .checkpointEvery(1)
        .directory(folder)
        .run(rank, WARM_UP + SAMPLES, bench::step);
    if (rank.world().rank() == 0) {
      for (Path file : bench.files()) {
        Files.delete(file);
      }
      Files.delete(folder);
    }
    List<Measurement> results = new ArrayList<>();
    for (int i = 0; i < NAMES.size(); i++) {
      results.add(Measurement.of(NAMES.get(i), bytes, bench.nanos[i], SAMPLES, 1, Double.NaN));
    }
    return results;
  }

  private static String newFolder(Communicator world, Path parent, int bytes) throws IOException {
    String prefix = "muster-bench-" + bytes + "-";
    return world.broadcastObject(
        world.rank() == 0 ? Files.createTempDirectory(parent, prefix).toString() : "", 0);
  }

  private double[] step(Communicator world, long step, double[] state)
      throws IOException, InterruptedException {
    long stall = System.nanoTime() - stepEndNanos;
    if (world.rank() == 0) {
      awaitManifest(step);
    }
    long disk = world.rank() == 0 ? System.nanoTime() - stepEndNanos : 0;
    world.barrier();
    Thread.sleep(QUIET_MILLIS);
    Arrays.setAll(state, i -> (double) (i + step));

    world.barrier();
    long start = System.nanoTime();
    System.arraycopy(state, 0, copy, 0, state.length);
    long plainCopy = System.nanoTime() - start;

    world.barrier();
    Path file = folder.resolve("plain-" + world.rank());
    start = System.nanoTime();
    write(file, state);
    long plainWrite = System.nanoTime() - start;
    world.barrier();
    Files.delete(file);
    Thread.sleep(QUIET_MILLIS);

    long[] figures = {stall, plainCopy, disk, plainWrite};
    world.allReduce(Slice.of(figures), Op.MAX);
    for (int i = 0; i < figures.length && step >= WARM_UP; i++) {
      nanos[i][(int) step - WARM_UP] = figures[i];
    }
    world.barrier();
    stepEndNanos = System.nanoTime();
    return state;
  }

  private void awaitManifest(long step) throws IOException, InterruptedException {
    while (files().stream()
        .noneMatch(file -> file.toString().endsWith("-step" + step + ".manifest"))) {
      if (System.nanoTime() - stepEndNanos > DEADLINE_NANOS) {
        throw new IOException("no checkpoint has reached " + folder + " in five minutes");
      }
      Thread.sleep(2);
    }
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.toList();
    }
  }

  private static void write(Path path, double[] state) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocateDirect(WRITE_BYTES).order(ByteOrder.nativeOrder());
    try (FileChannel file =
        FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
      for (int done = 0, count; done < state.length; done += count) {
        count = Math.min(state.length - done, WRITE_BYTES / Double.BYTES);
        buffer.clear().limit(count * Double.BYTES).asDoubleBuffer().put(state, done, count);
        while (buffer.hasRemaining()) {
          file.write(buffer);
        }
      }
      file.force(true);
    }
  }
}
