package io.muster.runtime.data;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PiecesTest {
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 4096, 4097, 65_535, 65_536, 65_537, 131_072, 300_001})
  void whatIsWrittenInAnyStretchesIsReadBack(int length) throws IOException {
    Random random = new Random(length);
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    PieceWriter out = new PieceWriter();
    for (int done = 0, count; done < length; done += count) {
      count = Math.min(length - done, random.nextInt(100_000));
      out.write(bytes, done, count);
    }
    Pieces pieces = out.finish();
    assertThat(pieces.length()).isEqualTo(length);
    assertThat(pieces.toArray()).isEqualTo(bytes);
    assertThat(pieces.stream().readAllBytes()).isEqualTo(bytes);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5})
  void aSpanOverSeveralValuesMovesThroughFramesAndCopiesWhereverTheyAreCut(int seed) {
    Random random = new Random(seed);
    byte[] bytes = new byte[400_000];
    random.nextBytes(bytes);
    List<Pieces> parts = new ArrayList<>(List.of(Pieces.EMPTY));
    for (int done = 0, count; done < bytes.length; done += count) {
      count = Math.min(bytes.length - done, random.nextInt(70_000));
      parts.add(Pieces.of(Arrays.copyOfRange(bytes, done, done + count)));
    }
    Span from = Span.ofObject(Pieces.concat(parts));
    Pieces framed = Pieces.allocate(bytes.length);
    Pieces copied = Pieces.allocate(bytes.length);
    FrameBuffer frame = new FrameBuffer(ByteBuffer.allocate(100_008));
    for (int done = 0, count; done < bytes.length; done += count) {
      count = Math.min(bytes.length - done, random.nextInt(100_000));
      from.writeTo(frame, 8, done, count);
      Span.ofObject(framed).readFrom(frame, 8, done, count);
      Span.copy(from, done, Span.ofObject(copied), done, count);
    }
    assertThat(framed.toArray()).isEqualTo(bytes);
    assertThat(copied.toArray()).isEqualTo(bytes);
  }
}
