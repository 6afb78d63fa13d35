package io.muster.test.containment;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Communicator;
import io.muster.Op;
import io.muster.Slice;
import io.muster.bootstrap.Muster;
import io.muster.test.launch.Launch;
import org.junit.jupiter.api.Test;

/** What the launcher says of a rank that has used up its heap or its stack. */
class ExhaustedRankTest {
  @Test
  void aRankThatFillsItsHeapIsReportedOnceAsOutOfMemory() {
    Launch job = Launch.run(Hoard.class, "-n", "2", "-J-Xmx32m").finish(1);
    assertThat(job.stderr())
        .containsOnlyOnce("out of memory")
        .containsOnlyOnce("-J-Xmx sets the heap")
        .contains("rank 1 on")
        .doesNotContain("signal", "Uncaught", "pekko");
  }

  public static final class Hoard {
    private static Object[] kept;

    private Hoard() {}

    public static void main(String[] args) {
      Muster.run(
          rank -> {
            while (rank.id() == 1) {
              kept = new Object[] {kept, new long[16]};
            }
            rank.world().receive(Slice.of(new int[1]), 1, 0);
          });
    }
  }

  @Test
  void aRecursionThatCommunicatesFailsTheJobAndIsPrintedOnce() {
    Launch job = Launch.run(Recursion.class, "-n", "2").finish(1);
    assertThat(job.stderr()).containsOnlyOnce("StackOverflowError").contains("Recursion.descend");
  }

  public static final class Recursion {
    private Recursion() {}

    public static void main(String[] args) {
      Muster.run(rank -> descend(rank.world()));
    }

    @SuppressWarnings("InfiniteRecursion")
    private static void descend(Communicator world) {
      world.allReduce(1, Op.SUM);
      descend(world);
    }
  }
}
