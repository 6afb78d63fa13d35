package io.muster.test.messages;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Communicator;
import io.muster.Op;
import io.muster.Region;
import io.muster.Slice;
import io.muster.Window;
import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.LongBuffer;
import java.util.List;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Rows and typed buffers; {@link Shape} takes boxes and concatenations through every contract. */
class LayoutsInCallsTest {
  @ParameterizedTest
  @EnumSource(names = {"IN_JVM", "TCP"})
  void rowsAndTypedBuffersAreSentReducedAndAttached(Link link) {
    try (LocalJob job = LocalJob.start(link, 1, 1)) {
      job.run(
          rank -> {
            Communicator world = rank.world();
            int peer = 1 - world.rank();
            for (int columns : new int[] {3, 5000}) {
              DoubleBuffer offHeap = ByteBuffer.allocateDirect(8 * 4 * columns).asDoubleBuffer();
              offHeap.put(0, DoubleStream.iterate(0.5, x -> x + 1).limit(4L * columns).toArray());
              double[][] rows = new double[4][columns];
              world.sendReceive(Slice.of(offHeap), peer, Slice.of(rows), peer, 0);
              world.allReduce(Slice.of(rows), Op.SUM);
              world.allReduce(Slice.of(rows), Slice.of(offHeap), Op.SUM);
              for (int i = 0; i < 4 * columns; i++) {
                assertThat(rows[i / columns][i % columns]).isEqualTo(2 * i + 1.0);
                assertThat(offHeap.get(i)).isEqualTo(4 * i + 2.0);
              }
            }

            long[][] rows = {{1, 2}, {}, {3}};
            LongBuffer buffer =
                ByteBuffer.allocateDirect(16).asLongBuffer().put(0, new long[] {4, 5});
            try (Window window = world.newWindow()) {
              List<Region> regions =
                  world.allGatherObject(
                      window.attach(Slice.concat(Slice.of(rows), Slice.of(buffer))));
              window.accumulate(
                  Slice.of(new long[][] {{10}, {20, 30}}), regions.get(peer), 1, Op.SUM);
              assertThat(window.fetchAndOp(40, regions.get(peer), 4, Op.SUM).await()).isEqualTo(5);
              LongBuffer got = ByteBuffer.allocate(40).asLongBuffer();
              window.get(regions.get(peer), 0, Slice.of(got));
              window.fence();
              assertThat(got).isEqualTo(LongBuffer.wrap(new long[] {1, 12, 23, 34, 45}));
              assertThat(rows).isDeepEqualTo(new long[][] {{1, 12}, {}, {23}});
            }
          });
    }
  }

  @Test
  @Tag("soak")
  void aMillionTemporaryLayoutsLeaveNothingOnTheHeap() {
    try (LocalJob job = LocalJob.start(Link.IN_JVM, 1)) {
      job.run(
          rank -> {
            double[] cube = new double[1000];
            double[][] rows = new double[2][100];
            int[] sizes = {10, 10, 10};
            long warm = 0;
            for (int i = 0; i < 1_000_000; i++) {
              Slice box =
                  Slice.of(cube)
                      .box(sizes, new int[] {i % 7, i % 5, i % 3}, new int[] {1 + i % 4, 2, 3});
              Slice out = Slice.concat(box, Slice.of(DoubleBuffer.wrap(cube, i % 900, 9)));
              rank.world().sendReceive(out, 0, Slice.of(rows), 0, 0);
              warm = i == 10_000 ? liveBytes() : warm;
            }
            assertThat(liveBytes() - warm).isLessThan(1 << 20);
          });
    }
  }

  private static long liveBytes() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }
}
