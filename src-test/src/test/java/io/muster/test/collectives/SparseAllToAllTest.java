package io.muster.test.collectives;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Communicator;
import io.muster.MismatchException;
import io.muster.RankFailedException;
import io.muster.RevokedException;
import io.muster.Slice;
import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import io.muster.testkit.MusterTestKit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class SparseAllToAllTest {
  private static LocalJob job;

  @BeforeAll
  static void startJob() {
    job = LocalJob.start(Link.TCP, 1, 2, 4);
  }

  @AfterAll
  static void closeJob() {
    job.close();
  }

  /** Returns what one rank sends to another in a trial, which may be nothing or an empty array. */
  private static long @Nullable [] message(int seed, int from, int to) {
    Random random = new Random(new Random(seed * 10_000L + from * 100L + to).nextLong());
    int length = new int[] {0, 1, 5, 20_000}[random.nextInt(4)];
    return random.nextInt(4) < seed % 5 ? random.longs(length).toArray() : null;
  }

  @Test
  void eachRankGetsWhatWasSentToItInRankOrder() {
    job.run(
        rank -> {
          for (int size = 1; size <= rank.world().size(); size++) {
            try (Communicator part = rank.world().split(rank.id() / size, 0)) {
              for (int seed = 0; seed < 10; seed++) {
                exchange(part, seed);
              }
            }
          }
        });
  }

  private static void exchange(Communicator comm, int seed) {
    Map<Integer, Slice> to = new HashMap<>(Map.of(Communicator.NO_RANK, Slice.of(new long[1])));
    List<Integer> senders = new ArrayList<>();
    for (int peer = 0; peer < comm.size(); peer++) {
      long[] out = message(seed, comm.rank(), peer);
      if (out != null) {
        to.put(peer, Slice.of(out));
      }
      if (message(seed, peer, comm.rank()) != null) {
        senders.add(peer);
      }
    }

    Map<Integer, long[]> got = comm.sparseAllToAll(to, long[].class);

    assertThat(got.keySet()).containsExactlyElementsOf(senders);
    got.forEach((from, array) -> assertThat(array).isEqualTo(message(seed, from, comm.rank())));
  }

  @Test
  void aWrongArgumentIsRefusedBeforeAnythingIsSent() {
    job.run(
        rank -> {
          Communicator world = rank.world();
          Slice ints = Slice.of(new int[] {0, 1, 2, 3}).strided(2, 1, 3);
          assertThatIllegalArgumentException()
              .isThrownBy(() -> world.sparseAllToAll(Map.of(7, ints), int[].class))
              .withMessageContaining("the ranks here are 0 to 6");
          assertThatIllegalArgumentException()
              .isThrownBy(() -> world.sparseAllToAll(Map.of(0, ints), long[].class))
              .withMessageContaining("is of int, but the arrays of this call are of long");

          int peer = 6 - rank.id();
          assertThat(world.sparseAllToAll(Map.of(peer, ints), int[].class).get(peer))
              .containsExactly(0, 3);
        });
  }

  @Test
  void ranksThatDisagreeOnTheTypeAreTold() {
    assertThatThrownBy(
            () ->
                job.run(
                    rank -> {
                      Class<?> type = rank.id() == 3 ? int[].class : long[].class;
                      rank.world().sparseAllToAll(Map.of(), type);
                    }))
        .hasStackTraceContaining(MismatchException.class.getName())
        .hasStackTraceContaining("sparseAllToAll(int)");
  }

  @Test
  void aDeathFailsTheCallEvenOnRanksThatAreNotItsNeighbours() {
    List<Integer> failed = new CopyOnWriteArrayList<>();
    try (MusterTestKit kit = MusterTestKit.builder().jvms(4).start()) {
      kit.kill(2).before(2, "sparseAllToAll", 1);
      kit.run(
          rank -> {
            try {
              rank.world().sparseAllToAll(Map.of(), int[].class);
            } catch (RankFailedException | RevokedException e) {
              failed.add(rank.id());
              rank.world().shrink().close();
            }
          });
    }
    assertThat(failed).containsExactlyInAnyOrder(0, 1, 3);
  }
}
