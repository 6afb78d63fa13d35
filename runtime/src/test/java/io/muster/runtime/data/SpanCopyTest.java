package io.muster.runtime.data;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SpanCopyTest {
  /** Several times a layout's table, and with many divisors for the sizes of boxes. */
  private static final int CELLS = 5040;

  private static final int FRAME_ELEMENTS = 1500;

  /** A span, and a way to read all its elements that goes through no layout. */
  private record Memory(Span span, Supplier<long[]> content) {}

  /** A span, and the cells of its memory that it should show. No cell is there twice. */
  private record View(Span span, int[] cells) {
    View select(Span selected, IntStream indexes) {
      return new View(selected, indexes.map(index -> cells[index]).toArray());
    }
  }

  private static Memory memory(ElementType type, Random random) {
    Object values = Bits.random(type, CELLS, random);
    Span array = Span.ofArray(type, values, CELLS, 0, CELLS);
    int kind = random.nextInt(4);
    if (kind == 0) {
      return new Memory(array, () -> Bits.of(values));
    } else if (kind == 1) {
      int size = (int) type.bytes(CELLS);
      ByteBuffer bytes =
          random.nextBoolean() ? ByteBuffer.allocateDirect(size) : ByteBuffer.allocate(size);
      Span buffer =
          Span.ofBytes(
              type,
              bytes.order(random.nextBoolean() ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN));
      Span.copy(array, 0, buffer, 0, CELLS);
      return new Memory(buffer, () -> Bits.of(whole(buffer).array()));
    }
    List<Object> rows = new ArrayList<>();
    int longest = kind == 2 ? 6 : 1 + random.nextInt(700);
    for (int at = 0, end; at < CELLS; at = end) {
      end = Math.min(CELLS, at + random.nextInt(longest + 1));
      rows.add(Bits.copyOf(type, values, at, end));
    }
    return new Memory(
        Span.ofRows(type, rows.toArray()),
        () -> rows.stream().map(Bits::of).flatMapToLong(Arrays::stream).toArray());
  }

  private static Span whole(Span span) {
    Span copy = Span.allocate(span.type(), span.length());
    Span.copy(span, 0, copy, 0, span.length());
    return copy;
  }

  private static View view(Random random, View of, int depth) {
    if (depth == 0 || of.cells.length < 2) {
      return of;
    }
    int longest = new int[] {1, 3, 14, 90}[random.nextInt(4)];
    View cut =
        switch (random.nextInt(5)) {
          case 0 -> strided(random, of, 1 + random.nextInt(longest));
          case 1 -> indexed(random, of, longest);
          case 2 -> box(random, of);
          case 3 -> transposed(random, of);
          default -> swapped(random, of, depth - 1);
        };
    return view(random, cut, depth - 1);
  }

  private static View strided(Random random, View of, int run) {
    int stride = run + random.nextInt(3);
    int blocks = of.cells.length / stride;
    return of.select(
        of.span.strided(blocks, run, stride),
        IntStream.range(0, blocks * run).map(i -> i / run * stride + i % run));
  }

  /** The blocks come in random order, and unless all are single elements, some are empty. */
  private static View indexed(Random random, View of, int longest) {
    List<int[]> blocks = new ArrayList<>();
    for (int at = 0; at + longest <= of.cells.length; at += random.nextInt(2)) {
      int length = longest == 1 ? 1 : random.nextInt(longest + 1);
      blocks.add(random.nextInt(blocks.size() + 1), new int[] {at, length});
      at += length;
    }
    return of.select(
        of.span.indexed(
            blocks.stream().mapToInt(block -> block[0]).toArray(),
            blocks.stream().mapToInt(block -> block[1]).toArray()),
        blocks.stream().flatMapToInt(block -> IntStream.range(block[0], block[0] + block[1])));
  }

  /** Returns four sizes with that product. */
  private static int[] sizes(Random random, int product) {
    int[] sizes = {product, 1, 1, 1};
    for (int d = 1; d < sizes.length; d++) {
      do {
        sizes[d] = 1 + random.nextInt(random.nextInt(4) == 0 ? 700 : 12);
      } while (sizes[0] % sizes[d] != 0);
      sizes[0] /= sizes[d];
    }
    return sizes;
  }

  private static View box(Random random, View of) {
    int[] sizes = sizes(random, of.cells.length);
    int[] starts = new int[sizes.length];
    int[] lengths = sizes.clone();
    IntStream indexes = IntStream.of(0);
    for (int d = 0; d < sizes.length; d++) {
      int size = sizes[d];
      int dropped = Math.min(size - 1, random.nextInt(3));
      int start = random.nextInt(dropped + 1);
      starts[d] = start;
      lengths[d] -= dropped;
      indexes =
          indexes.flatMap(
              outer -> IntStream.range(0, size - dropped).map(i -> outer * size + start + i));
    }
    return of.select(Boxes.cut(of.span, sizes, starts, lengths), indexes);
  }

  private static View transposed(Random random, View of) {
    int[] sizes = sizes(random, of.cells.length);
    int rows = sizes[0];
    int columns = sizes[1] * sizes[2];
    int width = sizes[3];
    return of.select(
        Boxes.transposed(of.span, new int[] {rows, columns}, width),
        IntStream.range(0, of.cells.length)
            .map(i -> (i / width % rows * columns + i / width / rows) * width + i % width));
  }

  /** Concatenates a view of the second part and a view of the first. */
  private static View swapped(Random random, View of, int depth) {
    int length = of.cells.length;
    int split = random.nextInt(length);
    View first = view(random, of.select(of.span.range(0, split), IntStream.range(0, split)), depth);
    View second =
        view(
            random,
            of.select(of.span.range(split, length - split), IntStream.range(split, length)),
            depth);
    return new View(
        Span.concat(List.of(second.span, first.span), false),
        IntStream.concat(Arrays.stream(second.cells), Arrays.stream(first.cells)).toArray());
  }

  private static View anyView(Random random, Memory memory) {
    return view(
        random, new View(memory.span, IntStream.range(0, CELLS).toArray()), random.nextInt(4));
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "OBJECT")
  void aCopyBetweenAnyTwoViewsChangesTheCellsThatTheModelSaysAndNoOthers(ElementType type) {
    FrameBuffer frame = new FrameBuffer(ByteBuffer.allocateDirect(8 + 8 * FRAME_ELEMENTS));
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(1000L * seed + type.ordinal());
      Memory source = memory(type, random);
      Memory target = memory(type, random);
      View from = anyView(random, source);
      View to = anyView(random, target);
      int i = random.nextInt(1 + from.cells.length / 10);
      int j = random.nextInt(1 + to.cells.length / 10);
      int count = Math.min(from.cells.length - i, to.cells.length - j);
      long[] values = source.content.get();
      long[] expected = target.content.get();
      for (int n = 0; n < count; n++) {
        expected[to.cells[j + n]] = values[from.cells[i + n]];
      }

      Span into = to.span.writable();
      for (int done = 0, piece; done < count; done += piece) {
        piece = Math.min(count - done, random.nextInt(FRAME_ELEMENTS));
        if (random.nextBoolean()) {
          from.span.writeTo(frame, 8, i + done, piece);
          into.readFrom(frame, 8, j + done, piece);
        } else {
          Span.copy(from.span, i + done, into, j + done, piece);
        }
      }

      assertThat(Arrays.mismatch(target.content.get(), expected))
          .as("the first wrong cell with seed %d", seed)
          .isEqualTo(-1);
    }
  }

  @Test
  void blocksThatOverlapAreReadOnceForEachBlock() {
    Span digits = Span.of(IntStream.range(0, 10).toArray());
    assertThat((int[]) whole(digits.strided(3, 2, 1)).array()).containsExactly(0, 1, 1, 2, 2, 3);
    assertThat((int[]) whole(digits.strided(900, 1, 0)).array()).hasSize(900).containsOnly(0);
    assertThat((int[]) whole(digits.indexed(new int[] {8, 7}, new int[] {2, 3})).array())
        .containsExactly(8, 9, 7, 8, 9);
  }

  /** There are more slices than verdicts that one keeps, and each pair is asked several times. */
  @Test
  void rowsAreCopiedFirstExactlyWhenTheOtherSliceSharesOne() {
    Random random = new Random(1);
    int[][] pool = new int[40][2];
    List<int[]> picks = new ArrayList<>();
    List<Span> spans = new ArrayList<>();
    for (int n = 0; n < 30; n++) {
      int[] pick = random.ints(1 + random.nextInt(5), 0, pool.length).toArray();
      picks.add(pick);
      spans.add(
          Span.ofRows(ElementType.INT, Arrays.stream(pick).mapToObj(row -> pool[row]).toArray()));
    }
    for (int n = 0; n < 5000; n++) {
      int one = random.nextInt(spans.size());
      int other = random.nextInt(spans.size());
      boolean share =
          Arrays.stream(picks.get(one))
              .anyMatch(row -> Arrays.stream(picks.get(other)).anyMatch(its -> its == row));
      Span data = spans.get(one);
      assertThat(data.apartFrom(spans.get(other)) != data)
          .as("%d and %d", one, other)
          .isEqualTo(share);
    }
  }
}
