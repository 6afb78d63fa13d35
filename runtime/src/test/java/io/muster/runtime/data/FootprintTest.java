package io.muster.runtime.data;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Slice;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class FootprintTest {
  private static final int BYTES = 64;

  /** A span over the bytes from {@code start} to {@code end} of one buffer. */
  private record View(Span span, ByteBuffer buffer, int start, int end) {
    @SuppressWarnings("ReferenceEquality") // Equal content is not shared memory.
    boolean shares(View other) {
      return buffer == other.buffer && Math.max(start, other.start) < Math.min(end, other.end);
    }
  }

  private static View view(Random random, ByteBuffer buffer) {
    ElementType type = ElementType.values()[random.nextInt(ElementType.OBJECT.ordinal())];
    int size = (int) type.bytes(1);
    int start = random.nextInt(BYTES - 3 * size);
    ByteBuffer bytes =
        random.nextBoolean() ? buffer.slice(start, 3 * size) : buffer.duplicate().position(start);
    bytes = random.nextBoolean() ? bytes.asReadOnlyBuffer() : bytes;
    bytes.order(random.nextBoolean() ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    int skipped = random.nextInt(2);
    Span span = Span.ofBytes(type, bytes).range(skipped, 2);
    return new View(span, buffer, start + skipped * size, start + (skipped + 2) * size);
  }

  @Test
  void viewsOfAnyKindOverlapExactlyWhenTheyShareAByte() {
    List<ByteBuffer> buffers =
        List.of(
            ByteBuffer.allocate(BYTES),
            ByteBuffer.wrap(new byte[BYTES + 3]).slice(3, BYTES),
            ByteBuffer.allocateDirect(BYTES),
            ByteBuffer.allocateDirect(BYTES));
    for (int seed = 0; seed < 5000; seed++) {
      Random random = new Random(seed);
      View one = view(random, buffers.get(seed % 4));
      View other = view(random, buffers.get(random.nextBoolean() ? seed % 4 : random.nextInt(4)));
      Span oneTwice = Span.concat(List.of(one.span, one.span), false);
      Span otherTwice = Span.concat(List.of(other.span, other.span), false);
      assertThat(
              List.of(
                  new Footprint(List.of(one.span)).overlaps(other.span),
                  new Footprint(List.of(one.span, other.span)).overlapsItself(),
                  one.span.apartFrom(other.span) != one.span,
                  one.span.apartFrom(otherTwice) != one.span,
                  oneTwice.apartFrom(otherTwice) != oneTwice))
          .as("seed %d", seed)
          .containsOnly(one.shares(other));
    }
  }

  @Test
  void aReadOnlyBufferOverlapsTheArrayThatItWraps() {
    double[] array = new double[8];
    Span lastHalf =
        Opaque.contentOf(Slice.of(DoubleBuffer.wrap(array).slice(4, 4).asReadOnlyBuffer()));
    assertThat(lastHalf.apartFrom(Opaque.contentOf(Slice.of(array, 0, 4)))).isSameAs(lastHalf);
    assertThat(lastHalf.apartFrom(Opaque.contentOf(Slice.of(array, 0, 5)))).isNotSameAs(lastHalf);
  }

  @Test
  void aBufferOverACharacterSequenceIsCopiedSinceItMayViewAnything() {
    char[] array = new char[4];
    Span text = Opaque.contentOf(Slice.of(CharBuffer.wrap(CharBuffer.wrap(array))));
    Span plain = Opaque.contentOf(Slice.of(array));
    assertThat(text.apartFrom(plain)).isNotSameAs(text);
    assertThat(new Footprint(List.of(plain)).overlaps(text)).isTrue();
  }
}
