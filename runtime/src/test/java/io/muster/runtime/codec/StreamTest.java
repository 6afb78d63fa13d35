package io.muster.runtime.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Values that are written to a stream, and read later by another codec. */
class StreamTest {
  @SuppressWarnings("ArrayRecordComponent")
  private record Grid(String name, double[] cells) {}

  private static final class Counter {
    int count = 3;
  }

  private final ObjectCodec codec = new ObjectCodec(List.of(), Copies.LOADER, 500);
  private final Grid grid = new Grid("x".repeat(100_000), new Random(1).doubles(100_000).toArray());

  @Test
  void aStreamGetsTheSameBytesInSmallPieces() throws IOException {
    ByteArrayOutputStream stream =
        new ByteArrayOutputStream() {
          @Override
          public synchronized void write(byte[] bytes, int offset, int length) {
            assertThat(length).isLessThanOrEqualTo(1 << 16);
            super.write(bytes, offset, length);
          }
        };
    codec.write(grid, Handles.NONE, stream);
    assertThat(stream.toByteArray()).isEqualTo(codec.encode(grid, Handles.NONE));
  }

  @Test
  void readingStopsAtTheGivenLength() throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    codec.write(grid, Handles.NONE, out);
    int length = out.size();
    codec.write("next", Handles.NONE, out);
    InputStream in = new ByteArrayInputStream(out.toByteArray());
    assertThat(codec.read(in, length, Handles.NONE)).usingRecursiveComparison().isEqualTo(grid);
    assertThat(codec.read(in, Long.MAX_VALUE, Handles.NONE)).isEqualTo("next");
  }

  @Test
  void aStreamThatEndsEarlyIsRefused() {
    byte[] bytes = codec.encode(grid, Handles.NONE);
    InputStream in = new ByteArrayInputStream(bytes, 0, bytes.length - 1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> codec.read(in, bytes.length, Handles.NONE));
  }

  @Test
  void whatTheStreamThrowsComesOutAsItIs() throws IOException {
    OutputStream out = OutputStream.nullOutputStream();
    out.close();
    assertThatThrownBy(() -> codec.write(grid, Handles.NONE, out)).isInstanceOf(IOException.class);
    InputStream in = InputStream.nullInputStream();
    in.close();
    assertThatThrownBy(() -> codec.read(in, 9, Handles.NONE)).isInstanceOf(IOException.class);
  }

  @Test
  void theBytesDoNotDependOnRegistrations() {
    ObjectCodec other =
        new ObjectCodec(
            List.of(new Registration(Grid.class, null)),
            List.of(kryo -> kryo.register(Counter.class, 77)),
            true,
            Copies.LOADER,
            500);
    List<Object> value = List.of(new Counter(), grid, 1L);
    byte[] bytes = other.encode(value, Handles.NONE);
    assertThat(bytes).isEqualTo(codec.encode(value, Handles.NONE));
    assertThat(((Counter) ((List<?>) codec.decode(bytes, Handles.NONE)).get(0)).count).isEqualTo(3);
  }
}
