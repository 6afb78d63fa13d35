package io.muster.test.barriers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.muster.Barrier;
import io.muster.Communicator;
import io.muster.test.LocalJob;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** 100 results of 1 KiB against a limit of 16 KiB. Ranks 0 and 1 arrive; rank 2 only looks on. */
class BarrierLimitTest {
  @AutoClose
  private static final LocalJob JOB =
      LocalJob.start(LocalJob.Link.IN_JVM, Map.of("muster.barrier-bytes", "16KiB"), null, 3);

  @Test
  void pastTheLimitTheBarrierFailsAndNamesTheRankThatLags() {
    JOB.run(
        rank -> {
          Barrier<byte[]> barrier = create(rank.world());
          assertThatIllegalStateException()
              .isThrownBy(rank.id() == 2 ? barrier.result(99)::await : () -> arrive(barrier))
              .withMessageContaining("muster.barrier-bytes")
              .withMessageContaining("rank 2 has not released generation 0");
        });
  }

  @Test
  void aRankThatHasReleasedAheadHoldsNothingBack() {
    JOB.run(
        rank -> {
          Barrier<byte[]> barrier = create(rank.world());
          if (rank.id() == 2) {
            barrier.release(98);
            barrier.adjust(0, 0);
          }
          rank.world().barrier();
          if (rank.id() == 2) {
            assertThat(barrier.result(99).await()).hasSize(1024);
          } else {
            arrive(barrier);
          }
        });
  }

  @Test
  void aRankThatHasClosedTheBarrierHoldsNothingBack() {
    JOB.run(
        rank -> {
          Barrier<byte[]> barrier = create(rank.world());
          if (rank.id() == 2) {
            barrier.close();
            rank.world().submit(0, there -> null).await();
          }
          rank.world().barrier();
          if (rank.id() != 2) {
            arrive(barrier);
          }
        });
  }

  private static Barrier<byte[]> create(Communicator world) {
    return world.newBarrier(2, new byte[0], (first, second) -> second);
  }

  private static void arrive(Barrier<byte[]> barrier) {
    for (int generation = 0; generation < 100; generation++) {
      assertThat(barrier.arriveAndAwait(new byte[1024])).hasSize(1024);
    }
  }
}
