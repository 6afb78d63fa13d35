package io.muster.test.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Barrier;
import io.muster.Communicator;
import io.muster.Event;
import io.muster.JobFailedException;
import io.muster.Op;
import io.muster.Rank;
import io.muster.Region;
import io.muster.Slice;
import io.muster.Window;
import io.muster.test.LocalJob;
import io.muster.test.launch.Commands;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Starts two nodes and closes them amid traffic, over and over. Arguments: cycles, a folder. */
public final class StartStopCycles {
  private StartStopCycles() {}

  public static void main(String[] args) throws Exception {
    String folder = args[1];
    Set<Thread> threadsBefore = Thread.getAllStackTraces().keySet();
    // The JDK keeps a socket of its own from the first use of a channel on.
    SocketChannel.open().close();
    List<String> descriptorsBefore = descriptors(folder);
    int cycles = Integer.parseInt(args[0]);
    for (int cycle = 0; cycle < cycles; cycle++) {
      cycle(folder, cycle % 3 == 2);
    }

    Commands.eventually(() -> threadsBefore.containsAll(Thread.getAllStackTraces().keySet()));
    assertThat(Thread.getAllStackTraces().keySet()).isSubsetOf(threadsBefore);
    Commands.eventually(() -> descriptorsBefore.containsAll(descriptors(folder)));
    assertThat(descriptors(folder)).isSubsetOf(descriptorsBefore);
    awaitNoMappings(folder);
    assertThat(Path.of(folder)).isEmptyDirectory();
    System.out.println(cycles + " cycles left nothing");
  }

  /** Endless traffic is cut off by the stop's deadline; any other is under way as it begins. */
  private static void cycle(String folder, boolean endless) throws Exception {
    Map<String, String> settings =
        Map.of("muster.shared-memory-dir", folder, "muster.stop-timeout", endless ? "200ms" : "1m");
    CountDownLatch flowing = new CountDownLatch(2);
    CountDownLatch closing = new CountDownLatch(1);
    LocalJob job = LocalJob.start(LocalJob.Link.SHARED_MEMORY, settings, null, 1, 1);
    FutureTask<Void> run =
        new FutureTask<>(
            () ->
                job.run(rank -> traffic(rank, flowing, endless ? new CountDownLatch(1) : closing)),
            null);
    new Thread(run).start();
    flowing.await();
    assertThat(mappings(folder)).as("the traffic goes through shared memory").isNotEmpty();

    closing.countDown();
    job.close();

    try {
      run.get();
      assertThat(endless).isFalse();
      assertThat(mappings(folder)).isEmpty();
    } catch (ExecutionException cutOff) {
      if (!endless || !(cutOff.getCause() instanceof JobFailedException)) {
        throw cutOff;
      }
      awaitNoMappings(folder);
    }
  }

  private static void traffic(Rank rank, CountDownLatch flowing, CountDownLatch closing) {
    Communicator world = rank.world();
    int peer = 1 - world.rank();
    Barrier<Long> barrier = world.newBarrier(2, 0L, Long::sum);
    Window window = world.newWindow();
    Region region = world.allGatherObject(window.attach(Slice.of(new byte[1 << 20]))).get(peer);
    Slice out = Slice.of(new byte[1 << 20]);
    Slice in = Slice.of(new byte[1 << 20]);
    for (long generation = 0; ; generation++) {
      boolean last = world.allReduce(closing.getCount(), Op.MIN) == 0;
      if (generation == 1) {
        flowing.countDown();
      }
      barrier.arrive(generation, 1L);
      Event<Void> round =
          Event.all(
              barrier.result(generation),
              window.put(out, region, 0),
              world.receiveAsync(in, peer, 0),
              world.sendAsync(out, peer, 0),
              world.submit(peer, there -> new byte[100_000]));
      if (last) {
        return;
      }
      round.await();
    }
  }

  /** A layer that misses its deadline leaves the memory to the collector. */
  private static void awaitNoMappings(String folder) {
    Commands.eventually(
        () -> {
          boolean none = mappings(folder).isEmpty();
          if (!none) {
            System.gc();
          }
          return none;
        });
    assertThat(mappings(folder)).isEmpty();
  }

  private static List<String> mappings(String folder) {
    try {
      return Files.readAllLines(Path.of("/proc/self/maps")).stream()
          .filter(line -> line.contains(folder))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Leaves out other files, because the JVM opens jars as it needs them. */
  private static List<String> descriptors(String folder) {
    List<String> targets = new ArrayList<>();
    for (File descriptor : new File("/proc/self/fd").listFiles()) {
      try {
        targets.add(Files.readSymbolicLink(descriptor.toPath()).toString());
      } catch (IOException expected) {
        // Closed since it was listed, as the listing's own is.
      }
    }
    targets.removeIf(target -> target.startsWith("/") && !target.startsWith(folder));
    return targets;
  }
}
