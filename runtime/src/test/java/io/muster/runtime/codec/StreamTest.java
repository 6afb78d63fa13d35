package io.muster.runtime.codec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Values that are written to a stream, and read later by another codec. */
class StreamTest {
  @SuppressWarnings("ArrayRecordComponent")
  private record Grid(String name, double[] cells) {}

  record SizeA(int width, int height) {}

  record SizeB(int height, int width) {}

  enum ToneA {
    LOW,
    HIGH
  }

  enum ToneB {
    HIGH,
    LOW
  }

  private static final class Padding implements Serializable {
    final int mebibytes;

    Padding(int mebibytes) {
      this.mebibytes = mebibytes;
    }

    private void writeObject(ObjectOutputStream out) throws IOException {
      byte[] block = new byte[1 << 20];
      for (int i = 0; i < mebibytes; i++) {
        out.write(block);
      }
    }
  }

  static final class CountA {
    int sent;
  }

  static final class CountB {
    int lost;
  }

  private static final class Series implements Serializable {
    static final int LENGTH = 100_000;
    transient Runnable afterWriting;
    transient long sum;

    private void writeObject(ObjectOutputStream out) throws IOException {
      out.writeByte(1);
      for (long i = 0; i < LENGTH; i++) {
        out.writeLong(i);
      }
      afterWriting.run();
    }

    private void readObject(ObjectInputStream in) throws IOException {
      assertThat(in.readByte()).isOne();
      while (in.available() > 0) {
        sum += in.readLong();
      }
    }
  }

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

  @Test
  void aSerialFormReachesTheStreamWhileItIsBeingWritten() throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Series series = new Series();
    series.afterWriting = () -> assertThat(out.size()).isGreaterThan(Series.LENGTH * 7);
    codec.write(series, Handles.NONE, out);
    Series copy =
        (Series) codec.read(new ByteArrayInputStream(out.toByteArray()), out.size(), Handles.NONE);
    assertThat(copy.sum).isEqualTo(LongStream.range(0, Series.LENGTH).sum());
  }

  @Test
  void aValueIsRefusedByABuildWhoseFieldsOrConstantsDiffer() {
    for (Object value : List.of(new SizeA(1, 2), ToneA.LOW, new CountA())) {
      // The twin's name is as long, so these are the bytes that an older twin would have written.
      String name = value.getClass().getSimpleName();
      String twin = name.substring(0, name.length() - 1) + "B";
      byte[] bytes =
          new String(codec.encode(value, Handles.NONE), ISO_8859_1)
              .replace(name, twin)
              .getBytes(ISO_8859_1);
      assertThatIllegalArgumentException()
          .isThrownBy(() -> codec.decode(bytes, Handles.NONE))
          .withMessageContaining(twin + " had other fields or constants");
    }
  }

  @Test
  @Tag("soak")
  void aValueMayGrowPastOneGibibyteButNotTwo(@TempDir Path folder) throws Exception {
    ChildJvm.assertSucceeds(StreamTest.class, folder, "-Xmx6g", "-Xmn64m");
  }

  /** Runs in a large heap. */
  public static void main(String[] args) {
    ObjectCodec codec = new ObjectCodec(List.of(), Copies.LOADER, 9);
    assertThat(codec.encode(new Padding(1100), Handles.NONE).length).isGreaterThan(1 << 30);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> codec.encode(new Padding(2100), Handles.NONE))
        .withMessageContaining("2 GiB");
  }
}
