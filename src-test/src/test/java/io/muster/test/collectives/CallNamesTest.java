package io.muster.test.collectives;

import static io.muster.Communicator.ANY_SOURCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.muster.Communicator;
import io.muster.Exchange;
import io.muster.Grid;
import io.muster.MismatchException;
import io.muster.Op;
import io.muster.Resilient;
import io.muster.RevokedException;
import io.muster.SharedFiles;
import io.muster.Slice;
import io.muster.WaitInterruptedException;
import io.muster.Window;
import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Errors name the call that the user made, and not the collectives that Muster builds it from. */
class CallNamesTest {
  /** The same as the first collective inside each call on a file. */
  private static final String PLAIN = "allReduce(long[1], MIN)";

  @TempDir static Path folder;
  private static LocalJob job;

  /** Both ranks run {@code prepare}, which returns the call. */
  private record Composite(String name, Function<Grid, Runnable> prepare) {
    static Composite of(String name, Consumer<Communicator> call) {
      return new Composite(name, grid -> () -> call.accept(grid.communicator()));
    }

    @Override
    public String toString() {
      return name;
    }
  }

  @BeforeAll
  static void start() {
    job = LocalJob.start(Link.SHARED_MEMORY, 1, 1);
  }

  @AfterAll
  static void stop() {
    job.close();
  }

  static List<Composite> composites() {
    return List.of(
        Composite.of("SharedFiles.write", c -> SharedFiles.write(c, file(), cells())),
        Composite.of("SharedFiles.read", c -> SharedFiles.read(c, file(), cells())),
        Composite.of("SharedFiles.shape", c -> SharedFiles.shape(c, file())),
        Composite.of("SharedFiles.dtype", c -> SharedFiles.dtype(c, file())),
        Composite.of("SharedFiles.lines", c -> SharedFiles.lines(c, file())),
        Composite.of("grid(", CallNamesTest::ring),
        Composite.of("splitByHost(", Communicator::splitByHost),
        Composite.of("newBarrier(", c -> c.newBarrier(2)),
        Composite.of("newWindow(", Communicator::newWindow),
        Composite.of("broadcastObject(", c -> c.broadcastObject("a", 0)),
        Composite.of("gatherObject(", c -> c.gatherObject("a", 0)),
        Composite.of("scatterObject(", c -> c.scatterObject(List.of("a", "b"), 0)),
        Composite.of("allGatherObject(", c -> c.allGatherObject("a")),
        Composite.of("allToAllObject(", c -> c.allToAllObject(List.of("a", "b"))),
        Composite.of("allReduceObject(", c -> c.allReduceObject("a", String::concat)),
        new Composite("Grid.sub(", grid -> () -> grid.sub(true)),
        new Composite("Grid.halo(", grid -> () -> halo(grid)),
        new Composite("halo(", grid -> halo(grid)::run),
        new Composite(
            "fence(",
            grid -> {
              Window window = grid.communicator().newWindow();
              return window::fence;
            }));
  }

  @ParameterizedTest
  @MethodSource("composites")
  void aMismatchNamesTheUsersCall(Composite composite) {
    assertMismatch(composite, Composite.of(PLAIN, c -> c.allReduce(2, Op.MIN)));
  }

  @Test
  void aReadDoesNotMatchAWrite() {
    assertMismatch(composites().get(0), composites().get(1));
  }

  @Test
  void anInterruptNamesTheCallOnAFile() {
    job.run(
        rank -> {
          if (rank.id() == 0) {
            Thread.currentThread().interrupt();
            assertThatThrownBy(() -> SharedFiles.write(rank.world(), file(), cells()))
                .isInstanceOf(WaitInterruptedException.class)
                .hasMessageEndingWith("waiting for SharedFiles.write");
            assertThat(Thread.interrupted()).isTrue();
          }
        });
  }

  @Test
  void anInterruptNamesLockAllAndALoop() {
    job.run(
        rank -> {
          Window window = rank.world().newWindow();
          Window.Lock held = rank.id() == 1 ? window.lock(0) : null;
          rank.world().barrier();
          if (rank.id() == 0) {
            assertInterruptedIn("lockAll()", window::lockAll);
          }
          rank.world().barrier();
          if (rank.id() == 1) {
            held.close();
          }
        });
    CountDownLatch interrupted = new CountDownLatch(1);
    job.run(
        rank -> {
          if (rank.id() == 0) {
            assertInterruptedIn(
                "Resilient.run", () -> Resilient.run(rank, 1, 1, world -> 0, (world, i, n) -> n));
            interrupted.countDown();
          }
          interrupted.await();
        });
  }

  private static void assertInterruptedIn(String name, Runnable call) {
    Thread.currentThread().interrupt();
    assertThatThrownBy(call::run).hasMessageEndingWith("waiting for " + name);
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void aCallOnAFileThatHasThrownLeavesLaterCollectivesTheirOwnNames() {
    job.run(
        rank -> {
          try (Communicator alone = rank.world().split(rank.id(), 0)) {
            if (rank.id() == 0) {
              assertThatThrownBy(() -> SharedFiles.shape(alone, file()))
                  .hasMessageContaining("no such file");
            }
          }
          assertThat(rank.world().allReduce(1, Op.SUM)).isEqualTo(2);
        });
  }

  private static void assertMismatch(Composite first, Composite second) {
    List<Throwable> thrown = new CopyOnWriteArrayList<>();
    job.run(
        rank -> {
          Grid grid = ring(rank.world());
          List<Runnable> calls = List.of(first.prepare().apply(grid), second.prepare().apply(grid));
          thrown.add(
              catchThrowable(
                  () -> {
                    calls.get(rank.id()).run();
                    grid.communicator().probe(ANY_SOURCE, 0);
                  }));
        });
    assertThat(thrown).hasSize(2);
    for (Throwable each : thrown) {
      assertThat(each instanceof RevokedException ? each.getCause() : each)
          .isInstanceOf(MismatchException.class)
          .hasMessageContainingAll(
              "rank 0 called " + first.name(), "rank 1 called " + second.name());
    }
  }

  private static Grid ring(Communicator comm) {
    return comm.grid(new int[] {2}, new boolean[] {true});
  }

  private static Exchange halo(Grid grid) {
    return grid.halo(cells(), new int[] {4}, 1);
  }

  private static Path file() {
    return folder.resolve("never-written.npy");
  }

  private static Slice cells() {
    return Slice.of(new double[4]);
  }
}
