package io.muster.mpi.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Communicator;
import io.muster.Slice;
import io.muster.bootstrap.Muster;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DataTest {
  private static final TypeMap INT = TypeMap.of(Basic.INT);
  private static final int LENGTH = 4000;
  private static final int OFFSET = 2000;

  /** A datatype, and the index of each of its ints, worked out from MPI's definition. */
  private record Model(TypeMap type, int[] indexes) {
    int extent() {
      return Arrays.stream(indexes).max().orElseThrow()
          + 1
          - Arrays.stream(indexes).min().orElseThrow();
    }

    IntStream items(int first, int count) {
      return IntStream.range(first, first + count)
          .flatMap(item -> Arrays.stream(indexes).map(index -> index + item * extent()));
    }

    Model derive(Random random) {
      int[] lengths = random.ints(1 + random.nextInt(3), 1, 3).toArray();
      int[] places = random.ints(lengths.length, -3, 6).toArray();
      if (random.nextBoolean()) {
        return new Model(
            type.indexed(lengths, places, type.extent()),
            IntStream.range(0, lengths.length)
                .flatMap(b -> items(places[b], lengths[b]))
                .toArray());
      }
      return new Model(
          type.vector(lengths.length, lengths[0], places[0] * type.extent()),
          IntStream.range(0, lengths.length)
              .flatMap(b -> items(b * places[0], lengths[0]))
              .toArray());
    }
  }

  /** Returns the numbers from 0 on, in each kind of storage that can hold ints. */
  private static List<Object> storages() {
    int[] numbers = IntStream.range(0, LENGTH).toArray();
    ByteBuffer bytes = ByteBuffer.allocateDirect(4 * LENGTH).order(ByteOrder.nativeOrder());
    bytes.asIntBuffer().put(numbers);
    short[] shorts = new short[2 * LENGTH];
    bytes.asShortBuffer().get(shorts);
    return List.of(numbers, IntBuffer.wrap(numbers.clone()).position(7).limit(9), bytes, shorts);
  }

  @Test
  void nestedTypesReadAndWriteTheElementsThatMpiDefines() {
    Muster.run(
        rank -> {
          for (int seed = 0; seed < 100; seed++) {
            Random random = new Random(seed);
            Model model = new Model(INT, new int[1]).derive(random).derive(random);
            int count = 1 + random.nextInt(3);
            int[] expected = model.items(0, count).map(index -> index + OFFSET).toArray();
            for (Object storage : storages()) {
              int offset = OFFSET * Integer.BYTES / Basic.of(storage).bytes();
              check(rank.world(), Data.of(storage, offset, count, model.type()), expected, seed);
            }
          }
        });
  }

  private static void check(Communicator alone, Data data, int[] indexes, int seed) {
    int[] read = new int[indexes.length];
    alone.sendReceive(data.slice(), 0, Slice.of(read), 0, 0);
    assertThat(read).as("seed " + seed).isEqualTo(indexes).isEqualTo(data.toArray());

    int[] negated = Arrays.stream(indexes).map(index -> -index).toArray();
    alone.sendReceive(Slice.of(negated), 0, data.slice(), 0, 0);
    data.writeBack(indexes.length);
    int[] whole = IntStream.range(0, LENGTH).toArray();
    Arrays.stream(indexes).forEach(index -> whole[index] = -index);
    assertThat(Data.of(data.storage(), 0, LENGTH, INT).toArray())
        .as("seed " + seed)
        .isEqualTo(whole);
  }

  @Test
  void aStructIsPaddedUnlessItsBoundIsMarked() {
    TypeMap pair = TypeMap.pair(Basic.DOUBLE, Basic.INT);
    assertThat(List.of(pair.size(), pair.extent(), pair.elementsIn(20), pair.elementsIn(22)))
        .containsExactly(12L, 16L, 3L, -1L);
    assertThat(pair.resized(-2, 13).contiguous(3).upperBound()).isEqualTo(37);
  }

  @Test
  void dataBeyondItsStorageIsRefused() {
    assertThatThrownBy(() -> Data.of(new int[4], 0, 1, INT.vector(2, 1, 16)))
        .hasMessage("the call needs elements 0 to 4 of its buffer, which has 4");
  }
}
