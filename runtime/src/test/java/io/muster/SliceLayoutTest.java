package io.muster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.runtime.data.Boxes;
import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Footprint;
import io.muster.runtime.data.FrameBuffer;
import io.muster.runtime.data.Opaque;
import io.muster.runtime.data.Span;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SliceLayoutTest {
  private static final int CELLS = 720;

  /** A view of ints that each hold their own number, and the numbers that it should show. */
  private record View(Slice slice, int[] cells) {
    Span span() {
      return Opaque.contentOf(slice);
    }

    boolean repeatsACell() {
      return Arrays.stream(cells).distinct().count() < cells.length;
    }
  }

  private static View memory(Random random) {
    int[] numbers = IntStream.range(0, CELLS).toArray();
    ByteOrder order = random.nextBoolean() ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
    Slice slice =
        switch (random.nextInt(5)) {
          case 0 -> Slice.of(numbers.clone());
          case 1 ->
              Slice.of(
                  IntBuffer.allocate(CELLS + 5).position(2).slice().put(3, numbers).position(3));
          case 2 ->
              Slice.of(
                  ByteBuffer.allocateDirect(4 * CELLS).order(order).asIntBuffer().put(0, numbers));
          case 3 ->
              Slice.of(ByteBuffer.allocate(4 * CELLS).order(order).asIntBuffer().put(0, numbers));
          default -> {
            List<int[]> rows = new ArrayList<>();
            for (int at = 0, end; at < CELLS; at = end) {
              end = Math.min(CELLS, at + random.nextInt(40));
              rows.add(Arrays.copyOfRange(numbers, at, end));
            }
            yield Slice.of(rows.toArray(new int[0][]));
          }
        };
    return new View(slice, numbers);
  }

  private static View box(Random random, View of) {
    int[] sizes = new int[1 + random.nextInt(4)];
    int rest = of.cells.length;
    for (int d = 1; d < sizes.length; d++) {
      do {
        sizes[d] = 1 + random.nextInt(12);
      } while (rest % sizes[d] != 0);
      rest /= sizes[d];
    }
    sizes[0] = rest;
    int[] starts = new int[sizes.length];
    int[] lengths = sizes.clone();
    for (int d = 0; d < sizes.length; d++) {
      if (sizes[d] > 0 && random.nextBoolean()) {
        starts[d] = random.nextInt(sizes[d]);
        lengths[d] = random.nextInt(30) == 0 ? 0 : 1 + random.nextInt(sizes[d] - starts[d]);
      }
    }
    int[] cells =
        IntStream.range(0, of.cells.length)
            .filter(
                index -> {
                  boolean inside = true;
                  for (int d = sizes.length - 1, left = index; d >= 0; left /= sizes[d--]) {
                    inside &=
                        left % sizes[d] >= starts[d] && left % sizes[d] < starts[d] + lengths[d];
                  }
                  return inside;
                })
            .map(index -> of.cells[index])
            .toArray();
    return new View(of.slice.box(sizes, starts, lengths), cells);
  }

  private static View view(Random random, View of, int depth) {
    if (depth == 0) {
      return of;
    }
    View one = view(random, of, depth - 1);
    return switch (random.nextInt(4)) {
      case 0 -> {
        View other = box(random, view(random, of, depth - 1));
        yield new View(
            Slice.concat(one.slice, other.slice),
            IntStream.concat(Arrays.stream(one.cells), Arrays.stream(other.cells)).toArray());
      }
      case 1 -> {
        int run = 1 + random.nextInt(5);
        int stride = run + random.nextInt(3);
        int blocks = one.cells.length / stride;
        yield new View(
            one.slice.strided(blocks, run, stride),
            IntStream.range(0, blocks * run)
                .map(i -> one.cells[i / run * stride + i % run])
                .toArray());
      }
      default -> box(random, one);
    };
  }

  private static int[] read(Span span) {
    int[] values = new int[span.length()];
    Span.copy(span, 0, Span.of(values), 0, values.length);
    return values;
  }

  @Test
  void anyViewPassesThroughFramesInPiecesAsTheModelSays() {
    FrameBuffer frame = new FrameBuffer(ByteBuffer.allocateDirect(8 + 4 * 100));
    for (int seed = 0; seed < 2000; seed++) {
      Random random = new Random(seed);
      View from = view(random, memory(random), random.nextInt(4));
      View whole = memory(random);
      View to = view(random, whole, random.nextInt(4));
      assertThat(read(from.span())).as("seed %d", seed).isEqualTo(from.cells);
      if (to.repeatsACell()) {
        assertThatThrownBy(to.span()::writable).hasMessageContaining("overlap");
        continue;
      }
      int count = Math.min(from.cells.length, to.cells.length);
      for (int done = 0, piece; done < count; done += piece) {
        piece = Math.min(count - done, 1 + random.nextInt(100));
        if (seed % 2 == 0) {
          from.span().writeTo(frame, 8, done, piece);
          to.span().readFrom(frame, 8, done, piece);
        } else {
          Span.copy(from.span(), done, to.span(), done, piece);
        }
      }
      int[] expected = whole.cells.clone();
      for (int i = 0; i < count; i++) {
        expected[to.cells[i]] = from.cells[i];
      }
      assertThat(read(whole.span())).as("seed %d", seed).isEqualTo(expected);
    }
  }

  @Test
  void viewsOverlapExactlyWhenTheyShareACell() {
    for (int seed = 0; seed < 500; seed++) {
      Random random = new Random(seed);
      View whole = memory(random);
      View one = box(random, box(random, whole));
      View other = box(random, box(random, whole));
      boolean share =
          Arrays.stream(one.cells).anyMatch(cell -> Arrays.binarySearch(other.cells, cell) >= 0);
      assertThat(new Footprint(List.of(one.span())).overlaps(other.span())).isEqualTo(share);
      Span both = Opaque.contentOf(Slice.concat(one.slice, other.slice));
      if (share) {
        assertThatThrownBy(both::writable).hasMessageContaining("overlap");
        assertThat(one.span().apartFrom(other.span())).isNotSameAs(one.span());
        assertThat(one.span().apartFrom(both)).isNotSameAs(one.span());
      } else {
        assertThat(both.writable()).isSameAs(both);
      }
    }
  }

  @Test
  void everyTypeIsCopiedBetweenArraysAndBuffersOfEitherOrder() {
    for (ElementType type : ElementType.values()) {
      byte[] bytes = new byte[(int) type.bytes(24)];
      Random random = new Random(type.ordinal());
      for (int i = 0; i < bytes.length; i++) {
        bytes[i] = (byte) random.nextInt(type == ElementType.BOOLEAN ? 2 : 100);
      }
      for (int run : new int[] {1, 2, 6}) {
        ByteBuffer result = ByteBuffer.allocate(bytes.length);
        Span last = Span.ofBytes(type, ByteBuffer.wrap(bytes));
        for (Span next :
            List.of(
                Span.allocate(type, 48),
                Span.allocate(type, 48),
                Span.ofBytes(
                    type,
                    ByteBuffer.allocateDirect(2 * bytes.length).order(ByteOrder.LITTLE_ENDIAN)),
                Span.ofBytes(type, ByteBuffer.allocateDirect(2 * bytes.length)))) {
          Span gapped = next.strided(24 / run, run, 2 * run);
          Span.copy(last, 0, gapped, 0, 24);
          last = gapped;
        }
        Span.copy(last, 0, Span.ofBytes(type, result), 0, 24);
        assertThat(result.array()).as("%s in runs of %d", type, run).isEqualTo(bytes);
      }
    }
  }

  @Test
  void aTransposedArrayRunsThroughItsFirstIndexFastest() {
    Span array = Span.of(IntStream.range(0, 12).toArray());
    assertThat(read(Boxes.transposed(array, new int[] {2, 3, 2}, 1)))
        .containsExactly(0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11);
  }

  @Test
  void aBufferKeepsItsPositionAndMayBeReadOnlyText() {
    CharBuffer text = CharBuffer.wrap("a grid").position(2);
    Span span = Opaque.contentOf(Slice.of(text));
    FrameBuffer frame = new FrameBuffer(ByteBuffer.allocateDirect(8));
    span.writeTo(frame, 0, 0, 4);
    assertThat(frame.bytes().asCharBuffer().toString()).isEqualTo("grid");
    assertThat(text.position()).isEqualTo(2);
    assertThatThrownBy(
            Opaque.contentOf(Slice.concat(Slice.of(new char[1]), Slice.of(text)))::writable)
        .hasMessageContaining("read-only");
  }

  @Test
  void aSliceThatGrowsByConcatenationDoesNotNest() {
    Slice all = Slice.of(new int[0]);
    for (int i = 0; i < 3000; i++) {
      all = Slice.concat(all, Slice.of(new int[] {i}));
    }
    assertThat(read(Opaque.contentOf(all))).isEqualTo(IntStream.range(0, 3000).toArray());
  }

  @Test
  void wrongArgumentsAreNamed() {
    Slice six = Slice.of(DoubleBuffer.allocate(6));
    int[] origin = {0, 0};
    assertThatThrownBy(() -> six.box(new int[] {2, 2}, origin, origin))
        .hasMessage("an array of [2, 2] has 4 elements, but the slice has 6");
    assertThatThrownBy(() -> six.box(new int[] {2, 3}, new int[] {1, 1}, new int[] {1, 3}))
        .hasMessage("a box of [1, 3] at [1, 1] does not fit an array of [2, 3]");
    assertThatThrownBy(() -> six.box(new int[] {-2, -3}, origin, origin))
        .hasMessageContaining("negative");
    assertThatThrownBy(() -> six.box(new int[] {6}, origin, origin))
        .hasMessage("a box has 1 sizes, 2 starts and 2 lengths");
    assertThatThrownBy(() -> Slice.concat(six, Slice.of(new int[0])))
        .hasMessage("concat() got slices of double and of int");
    assertThatThrownBy(Slice::concat).isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> Slice.of(new long[][] {{1}, null})).hasMessage("row 1 is null");
    Slice huge = six.strided(1 << 30, 1, 0);
    assertThatThrownBy(() -> Slice.concat(huge, huge)).hasMessageContaining("2^31");
  }
}
