package io.muster.test.barriers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Barrier;
import io.muster.Communicator;
import io.muster.Event;
import io.muster.WaitTimeoutException;
import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Barrier results that outgrow a frame of 8,192 bytes, on 6 ranks and on every link. */
@ParameterizedClass
@EnumSource(Link.class)
class OversizedResultsTest {
  private static final int GAP = 40;
  private static final int LAGGARD = 4;
  private static final int NOBODY = -1;

  private static LocalJob job;

  @Parameter Link link;

  @BeforeParameterizedClassInvocation
  static void startJob(Link link) {
    job = LocalJob.start(link, Map.of("muster.frame-bytes", "8192"), null, 3, 3);
  }

  @AfterParameterizedClassInvocation
  static void closeJob() {
    job.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {255, 256, 257, 343})
  void oneArrivalReleasesABacklogLargerThanAFrame(int backlog) {
    job.run(rank -> releaseBacklog(rank.world(), backlog, NOBODY));
  }

  @Test
  void aRankThatAsksLateGetsTheWholeBacklog() {
    job.run(rank -> releaseBacklog(rank.world(), 343, 5));
  }

  @Test
  void aSingleValueOfManyFramesReachesAllSixRanks() {
    job.run(rank -> passOneValue(rank.world(), 4 << 20));
  }

  @Test
  @Tag("soak")
  void aSingleValueOf64MibReachesAllSixRanks() {
    job.run(rank -> passOneValue(rank.world(), 64 << 20));
  }

  private static void releaseBacklog(Communicator world, int backlog, int lateRank) {
    Barrier<long[]> barrier = world.newBarrier(6, new long[4], OversizedResultsTest::add);
    int end = GAP + backlog;
    for (int generation = 0; generation < end; generation++) {
      if (generation != GAP || world.rank() != LAGGARD) {
        barrier.arrive(generation, value(world.rank(), generation));
      }
    }
    // The owner answers this after it has counted the arrivals above.
    barrier.adjust(end, 0);
    world.barrier();

    List<Event<long[]>> results = List.of();
    if (world.rank() != lateRank) {
      results = LongStream.range(0, end).mapToObj(barrier::result).toList();
      Event.all(results.subList(0, GAP)).await();
      Event<Integer> anyMore = Event.any(results.subList(GAP, end));
      assertThatThrownBy(() -> anyMore.await(Duration.ofMillis(20)))
          .isInstanceOf(WaitTimeoutException.class);
    }
    world.barrier();

    if (world.rank() == LAGGARD) {
      barrier.arrive(GAP, value(LAGGARD, GAP));
    }
    if (world.rank() == lateRank) {
      world.barrier();
      check(LongStream.range(0, end).mapToObj(barrier::result).toList());
    } else {
      check(results);
      barrier.close();
      world.barrier();
    }
  }

  /** Returns 32 bytes. */
  private static long[] value(int rank, long generation) {
    return new long[] {1, generation, rank * generation, 1L << (8 * rank)};
  }

  private static void check(List<Event<long[]>> results) {
    for (int generation = 0; generation < results.size(); generation++) {
      assertThat(results.get(generation).await())
          .containsExactly(6, 6L * generation, 15L * generation, 0x010101010101L);
    }
  }

  private static long[] add(long[] sum, long[] value) {
    Arrays.setAll(sum, i -> sum[i] + value[i]);
    return sum;
  }

  private static void passOneValue(Communicator members, int bytes) {
    Barrier<byte[]> barrier = members.newBarrier(1, new byte[0], (initial, value) -> value);
    if (members.rank() == members.size() - 1) {
      byte[] value = new byte[bytes];
      for (int i = 0; i < value.length; i++) {
        value[i] = byteAt(i);
      }
      barrier.arrive(0, value);
    }
    byte[] result = barrier.result(0).await();
    int correct = 0;
    while (correct < result.length && result[correct] == byteAt(correct)) {
      correct++;
    }
    assertThat(correct).isEqualTo(result.length).isEqualTo(bytes);
  }

  private static byte byteAt(int index) {
    return (byte) ((index * 0x9E3779B1) >>> 24);
  }
}
