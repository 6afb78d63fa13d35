package io.muster.test.windows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Communicator;
import io.muster.Op;
import io.muster.RankFailedException;
import io.muster.Region;
import io.muster.Slice;
import io.muster.Window;
import io.muster.bootstrap.Muster;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A program for three JVMs of one host. It takes the rounds of its stress and its cycles of
 * allocation. In the end rank 2 says {@code busy PID}, and accumulates until it is killed.
 */
public final class SharedWindows {
  private static final String FILE = "muster-window-";
  private static final int CYCLE_BYTES = 4 << 20;
  private static final int LENGTH = 100_000;

  private SharedWindows() {}

  public static void main(String[] args) {
    Muster.run(
        rank -> {
          Communicator world = rank.world();
          try (Window window = world.newWindow()) {
            Slice memory = Slice.of(window.allocate(8 * (Hammer.LENGTH + 2)).asLongBuffer());
            assertThat(openFiles()).containsExactly("rw-------");
            Hammer.run(world, window, memory, Integer.parseInt(args[0]));
            cycle(world, window, Integer.parseInt(args[1]));
          }
          assertThat(openFiles()).isEmpty();
          outliveRankTwo(world);
          System.out.println("survived " + world.rank());
        });
  }

  /** Returns the permissions of the files that this process keeps open for its windows. */
  private static List<String> openFiles() throws IOException {
    List<String> permissions = new ArrayList<>();
    try (Stream<Path> links = Files.list(Path.of("/proc/self/fd"))) {
      for (Path link : links.toList()) {
        try {
          if (Files.readSymbolicLink(link).toString().contains(FILE)) {
            permissions.add(PosixFilePermissions.toString(Files.getPosixFilePermissions(link)));
          }
        } catch (NoSuchFileException closedMeanwhile) {
          // It was some other file.
        }
      }
    }
    return permissions;
  }

  /** Rank 0 allocates again and again, and the first view must outlast all the collections. */
  private static void cycle(Communicator world, Window window, int cycles) throws IOException {
    ByteBuffer first = null;
    for (int i = 0; i < cycles; i++) {
      Region region =
          world.broadcastObject(
              world.rank() == 0 ? window.attach(Slice.of(window.allocate(CYCLE_BYTES))) : null, 0);
      window.fetchAndOp(1, region, CYCLE_BYTES - 1, Op.SUM).await();
      first = first != null ? first : window.view(region).orElseThrow();
      window.fence();
      if (world.rank() == 0) {
        window.detach(region);
      }
    }
    try (Stream<String> mappings = Files.lines(Path.of("/proc/self/maps"))) {
      assertThat(mappings.filter(line -> line.contains(FILE)).count()).isLessThan(140);
    }
    assertThat(first == null || first.get(CYCLE_BYTES - 1) == world.size()).isTrue();
    window.fence();
  }

  /** Rank 2 dies with rank 0's lock, and nearly always within the gate of rank 0's memory. */
  private static void outliveRankTwo(Communicator world) {
    Window window = world.newWindow();
    LongBuffer own = window.allocate(8 * LENGTH).asLongBuffer().put(0, 40 + world.rank());
    List<Region> regions = world.allGatherObject(window.attach(Slice.of(own)));
    ByteBuffer ofTheVictim = window.view(regions.get(2)).orElseThrow();
    Slice ones = Slice.of(LongStream.generate(() -> 1).limit(LENGTH - 1).toArray());
    for (int i = 0; i < 10; i++) {
      window.lock(0).close();
    }
    window.fence();
    if (world.rank() == 2) {
      window.lock(0);
    }
    window.fence();
    // Rank 2 must not be killed before the others have left that fence.
    Slice nothing = Slice.of(new int[0]);
    if (world.rank() == 2) {
      world.receive(nothing, 0, 0);
      world.receive(nothing, 1, 0);
    } else {
      world.send(nothing, 2, 0);
    }
    for (long i = 0; world.rank() == 2; i++) {
      window.accumulate(ones, regions.get(0), 1, Op.SUM).await();
      if (i == 100) {
        System.out.println("busy " + ProcessHandle.current().pid());
      }
    }

    try (Window.Lock lock = window.lock(0)) {
      window.fetchAndOp(1, regions.get(0), 0, Op.SUM).await();
    }
    assertThatThrownBy(() -> world.probe(2, 0)).isInstanceOf(RankFailedException.class);
    world.acknowledgeFailures();
    assertThatThrownBy(window.fetchAndOp(1, regions.get(2), 0, Op.SUM)::await)
        .isInstanceOf(RankFailedException.class);
    assertThat(window.view(regions.get(2))).isEmpty();
    world.sendReceive(nothing, 1 - world.rank(), nothing, 1 - world.rank(), 0);
    window.close();
    assertThat(ofTheVictim.getLong(0)).isEqualTo(42);
    if (world.rank() == 0) {
      long[] sums = new long[LENGTH];
      own.get(0, sums);
      assertThat(sums[0]).isEqualTo(42);
      // The last accumulate may have reached only some of the elements, but tore none.
      assertThat(Arrays.stream(sums, 1, LENGTH).distinct()).isSubsetOf(sums[1], sums[1] - 1);
    }
  }
}
