package io.muster.test.messages;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Slice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A slice together with a model of where its elements lie, and of the gaps around them. */
public final class Memory {
  private static final int MARGIN = 3;

  private final Element type;
  private final int[] positions;
  private final int capacity;
  private final Object array;
  private final Slice slice;

  private Memory(Element type, Shape shape, int length) {
    this.type = type;
    positions = new int[length];
    Function<Slice, Slice> view =
        switch (shape) {
          case PLAIN -> plain();
          case STRIDED -> strided();
          case INDEXED -> indexed();
          case NESTED -> nested();
          case BOX -> box();
          case CONCATENATED -> concatenated();
        };
    int reach = 0;
    for (int i = 0; i < length; i++) {
      reach = Math.max(reach, positions[i] + 2);
      positions[i] += MARGIN;
    }
    capacity = reach + 2 * MARGIN;
    array = type.allocate(capacity);
    for (int at = 0; at < capacity; at++) {
      type.set(array, at, filler(at));
    }
    slice = view.apply(type.slice(array, MARGIN, shape == Shape.PLAIN ? length : reach));
  }

  public static Memory blank(Element type, Shape shape, int length) {
    return new Memory(type, shape, length);
  }

  public static Memory holding(Element type, Shape shape, long[] values) {
    Memory memory = new Memory(type, shape, values.length);
    for (int i = 0; i < values.length; i++) {
      type.set(memory.array, memory.positions[i], values[i]);
    }
    return memory;
  }

  public Slice slice() {
    return slice;
  }

  /** Checks that the slice starts with these values, and that nothing else was ever written. */
  public void assertHolds(long[] expected, Object what) {
    boolean[] written = new boolean[capacity];
    for (int i = 0; i < expected.length; i++) {
      written[positions[i]] = true;
      long actual = type.get(array, positions[i]);
      if (actual != expected[i]) {
        assertThat(actual).as("element %d in %s", i, what).isEqualTo(expected[i]);
      }
    }
    for (int at = 0; at < capacity; at++) {
      if (!written[at] && type.get(array, at) != filler(at)) {
        throw new AssertionError("position " + at + " was overwritten in " + what);
      }
    }
  }

  private long filler(int at) {
    return type.of(at * 31L + 7);
  }

  private Function<Slice, Slice> plain() {
    Arrays.setAll(positions, i -> i);
    return whole -> whole;
  }

  private Function<Slice, Slice> strided() {
    int length = positions.length;
    int block = IntStream.of(7, 5, 4, 3, 2).filter(b -> length % b == 0).findFirst().orElse(1);
    Arrays.setAll(positions, i -> i / block * (block + 1) + i % block);
    return whole -> whole.strided(length / block, block, block + 1);
  }

  private Function<Slice, Slice> indexed() {
    Random random = new Random(positions.length);
    List<int[]> blocks = new ArrayList<>();
    for (int left = positions.length, offset = 0; left > 0; ) {
      int length = Math.min(left, random.nextInt(4 + positions.length / 20));
      blocks.add(new int[] {offset, length});
      offset += length + random.nextInt(3);
      left -= length;
    }
    Collections.shuffle(blocks, random);
    int next = 0;
    for (int[] block : blocks) {
      for (int i = 0; i < block[1]; i++) {
        positions[next++] = block[0] + i;
      }
    }
    return whole ->
        whole.indexed(
            blocks.stream().mapToInt(block -> block[0]).toArray(),
            blocks.stream().mapToInt(block -> block[1]).toArray());
  }

  private Function<Slice, Slice> nested() {
    Function<Slice, Slice> inner = indexed();
    int elements = Arrays.stream(positions).max().orElse(-1) + 1;
    Arrays.setAll(positions, i -> 2 * positions[i]);
    return whole -> inner.apply(whole.strided(elements, 1, 2));
  }

  private Function<Slice, Slice> box() {
    int length = positions.length;
    int run = IntStream.of(5, 3, 2).filter(n -> length % n == 0).findFirst().orElse(1);
    int rows = IntStream.of(7, 4, 3, 2).filter(n -> length / run % n == 0).findFirst().orElse(1);
    int[] sizes = {length / run / rows, rows + 1, run + 1};
    Arrays.setAll(
        positions, i -> (i / run / rows * sizes[1] + i / run % rows + 1) * sizes[2] + i % run + 1);
    return whole ->
        whole
            .strided(1, sizes[0] * sizes[1] * sizes[2], 0)
            .box(sizes, new int[] {0, 1, 1}, new int[] {sizes[0], rows, run});
  }

  private Function<Slice, Slice> concatenated() {
    int half = positions.length / 2;
    int rest = positions.length - half;
    Arrays.setAll(positions, i -> i < half ? 2 * i + 1 : 2 * (i - half));
    return whole ->
        Slice.concat(
            whole
                .strided(1, 2 * half, 0)
                .box(new int[] {half, 2}, new int[] {0, 1}, new int[] {half, 1}),
            whole.strided(rest, 1, 2));
  }
}
