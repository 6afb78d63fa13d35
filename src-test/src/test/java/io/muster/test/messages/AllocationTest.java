package io.muster.test.messages;

import static io.muster.Communicator.ANY_SOURCE;
import static io.muster.Communicator.ANY_TAG;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.muster.Communicator;
import io.muster.Exchange;
import io.muster.Grid;
import io.muster.Op;
import io.muster.Slice;
import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AllocationTest {
  private static final int CALLS = 300;
  private static final int MAX_ROUNDS = 100;

  /** Longer than a waiting thread keeps its core. */
  private static final long LATE_NANOS = 5_000_000;

  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  @ParameterizedTest
  @EnumSource(names = {"IN_JVM", "SHARED_MEMORY", "TCP"})
  void blockingSmallMessagesAndScalarCollectivesAllocateNothingOnceWarm(Link link) {
    try (LocalJob job = LocalJob.start(link, 1, 1)) {
      job.run(
          rank -> {
            Communicator world = rank.world();
            int peer = 1 - world.rank();
            Slice out = Slice.of(new long[1]);
            Slice in = Slice.of(new long[1]);
            assertAllocatesNothing(
                world,
                "send and receive",
                () -> {
                  if (peer == 1) {
                    world.send(out, peer, 0);
                    world.receive(in, peer, 0);
                  } else {
                    world.receive(in, ANY_SOURCE, ANY_TAG);
                    world.send(out, peer, 0);
                  }
                });
            assertAllocatesNothing(
                world, "sendReceive", () -> world.sendReceive(out, peer, in, peer, 0));
            assertAllocatesNothing(world, "barrier", world::barrier);
            assertAllocatesNothing(world, "allReduce(long)", () -> world.allReduce(1L, Op.SUM));
            assertAllocatesNothing(world, "allReduce(double)", () -> world.allReduce(1.0, Op.MAX));
            assertAllocatesNothing(
                world,
                "collectives of three types by turns",
                () -> {
                  world.barrier();
                  world.allReduce(1L, Op.SUM);
                  world.allReduce(1.0, Op.MAX);
                });
          });
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"IN_JVM", "SHARED_MEMORY", "TCP"})
  void exchangesAllocateNothingWithSmallFacesOrLargeEvenIfANeighbourIsAhead(Link link) {
    try (LocalJob job = LocalJob.start(link, 1, 1)) {
      job.run(
          rank -> {
            Communicator world = rank.world();
            int peer = 1 - world.rank();
            Grid grid = world.grid(new int[3], new boolean[] {true, true, true});
            for (int edge : new int[] {8, 34, 130}) {
              int[] sizes = {4, edge, edge};
              Slice cells = Slice.of(new double[4 * edge * edge]);
              Slice face = cells.box(sizes, new int[] {1, 1, 1}, new int[] {1, edge - 2, edge - 2});
              Exchange halo = grid.halo(cells, sizes, 1);
              Exchange swap =
                  world.newExchange().send(face, peer, 0).receive(face, peer, 0).build();
              for (Exchange exchange : List.of(halo, swap)) {
                assertAllocatesNothing(
                    world,
                    "an exchange of faces of " + edge,
                    20,
                    () -> {
                      LockSupport.parkNanos(world.rank() * 100_000L);
                      exchange.run();
                    });
              }
            }
          });
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"IN_JVM", "SHARED_MEMORY", "TCP"})
  void aCallThatSleepsAllocatesNothingEither(Link link) {
    try (LocalJob job = LocalJob.start(link, 1, 1)) {
      job.run(
          rank -> {
            Communicator world = rank.world();
            assertAllocatesNothing(
                world,
                "a barrier that one rank is late for",
                10,
                () -> {
                  LockSupport.parkNanos(world.rank() * LATE_NANOS);
                  world.barrier();
                });
          });
    }
  }

  private static void assertAllocatesNothing(Communicator world, String what, Runnable call) {
    assertAllocatesNothing(world, what, CALLS, call);
  }

  /**
   * A waiting thread also serves the job's other traffic, which may allocate. So this asks for one
   * round in which neither rank allocates a byte; what a call itself allocates shows in all.
   */
  private static void assertAllocatesNothing(
      Communicator world, String what, int calls, Runnable call) {
    List<Long> rounds = new ArrayList<>();
    while (rounds.size() < MAX_ROUNDS && !rounds.contains(0L)) {

      long before = THREADS.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < calls; i++) {
        call.run();
      }
      long bytes = THREADS.getCurrentThreadAllocatedBytes() - before;
      rounds.add(world.allReduce(bytes, Op.SUM));
    }
    assertThat(rounds).as("bytes allocated by each %d calls of %s", calls, what).contains(0L);
  }
}
