package io.muster.mpi.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.bootstrap.Muster;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FoldsTest {
  private static final int RANKS = 3;

  /** Appends decimal digits, so a result shows which operands it has and in what order. */
  private record Append(boolean needsAllItems) implements Combiner {
    @Override
    public void combine(Data in, Data inOut) {
      int[] left = (int[]) in.toArray();
      int[] right = (int[]) inOut.toArray();
      inOut.fill(IntStream.range(0, left.length).map(i -> 10 * left[i] + right[i]).toArray());
    }
  }

  private static int[] joined(int from, int to, int length) {
    return IntStream.range(0, length)
        .map(
            i ->
                IntStream.range(from, to)
                    .reduce(0, (sofar, rank) -> 10 * sofar + (rank + i) % 7 + 1))
        .toArray();
  }

  @Test
  void everyWayToFoldKeepsTheRanksInOrder() {
    Muster.builder()
        .ranks(RANKS)
        .run(
            rank -> {
              Context world = new Session(rank).world();
              for (int length : new int[] {0, 2, 10_001}) {
                check(world.reductions(false), world.rank(), length, false);
                check(world.reductions(true), world.rank(), length, false);
                check(world.reductions(true), world.rank(), length, true);
              }
            });
  }

  private static void check(Reductions reductions, int me, int length, boolean whole) {
    Reducer append = Reducer.of("append", new Append(whole));
    Data own = Data.ofArray(joined(me, me + 1, length));
    int[] result = new int[length];
    Data into = Data.ofArray(result);

    reductions.scan(own, into, append, true).await();
    assertThat(result).isEqualTo(joined(0, me, length));
    reductions.scan(own, into, append, false).await();
    assertThat(result).isEqualTo(joined(0, me + 1, length));
    reductions.reduce(own, into, append, 1).await();
    assertThat(result).isEqualTo(joined(0, me == 1 ? RANKS : me + 1, length));
    reductions.allReduce(own, into, append).await();
    assertThat(result).isEqualTo(joined(0, RANKS, length));

    int[] counts = {0, length, 0};
    int[] share = new int[counts[me]];
    reductions
        .reduceScatter(Blocks.varying(own, counts, null), Data.ofArray(share), append)
        .await();
    assertThat(share).isEqualTo(joined(0, RANKS, counts[me]));
  }
}
