package io.muster.runtime.file;

import io.muster.MismatchException;
import io.muster.Slice;
import io.muster.runtime.data.Boxes;
import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Span;
import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads an array into all ranks. Each checks the file for itself before any element moves. */
public final class ArrayReader implements AutoCloseable {
  private final FileCall call;
  private @Nullable FileChannel channel;

  private record Format(long firstByte, ByteOrder order, boolean columnMajor) {}

  private ArrayReader(FileCall call) {
    this.call = call;
  }

  public static void read(FileCall call, @Nullable Slice into, @Nullable ArrayBox box) {
    Span own = call.obtain(() -> RankBoxes.elements(into, box).writable());
    List<ArrayBox> boxes = RankBoxes.gather(call, own, box);
    try (ArrayReader reader = new ArrayReader(call)) {
      FileChannel file = call.obtain(reader::open);
      Format format = call.obtain(() -> reader.format(file, own.type(), boxes.get(0)));
      long[][] orders = call.allGather(format.columnMajor() ? 1 : 0);
      ChunkRounds rounds =
          call.obtain(
              () -> {
                checkSameFile(orders, call.rank());
                return reader.rounds(format, boxes, own);
              });
      rounds.read(file);
      call.together(file::close);
    }
  }

  public static long[] shape(FileCall call) {
    try (ArrayReader reader = new ArrayReader(call)) {
      long[] shape =
          call.obtain(
              () -> {
                if (!call.isNpy()) {
                  throw new IllegalArgumentException("only a .npy file records its shape");
                }
                return NpyHeader.read(reader.open()).shape();
              });
      long[][] hashes = call.allGather(Arrays.hashCode(shape));
      call.together(() -> checkSameFile(hashes, call.rank()));
      return shape;
    }
  }

  private static void checkSameFile(long[][] marks, int rank) {
    if (!Arrays.equals(marks[rank], marks[0])) {
      throw new MismatchException("it is not the file that rank 0 sees");
    }
  }

  private FileChannel open() throws IOException {
    // Opening a pipe would wait for a writer.
    if (!Files.readAttributes(call.file, BasicFileAttributes.class).isRegularFile()) {
      throw new IOException("it is a folder or a device; name a file");
    }
    channel = FileChannel.open(call.file);
    return channel;
  }

  private Format format(FileChannel file, ElementType type, ArrayBox box) throws IOException {
    long bytes = box.arrayElements() * type.bytes(1);
    String array = type + Arrays.toString(box.shape());
    if (!call.isNpy()) {
      if (file.size() != bytes) {
        throw new MismatchException(
            "it has %d bytes, but an array of %s takes %d".formatted(file.size(), array, bytes));
      }
      return new Format(0, ByteOrder.LITTLE_ENDIAN, false);
    }
    NpyHeader header = NpyHeader.read(file);
    if (!header.holds(type) || !Arrays.equals(header.shape(), box.shape())) {
      throw new MismatchException("it holds %s, not %s".formatted(header, array));
    } else if (file.size() < header.bytes() + bytes) {
      throw new IOException(
          "it ends too soon, after %d of %d bytes".formatted(file.size(), header.bytes() + bytes));
    }
    return new Format(header.bytes(), header.order(), header.fortranOrder());
  }

  /** A column-major file holds the transposed array in row-major order. */
  private ChunkRounds rounds(Format format, List<ArrayBox> boxes, Span own) {
    return new ChunkRounds(
        call,
        format.columnMajor() ? boxes.stream().map(ArrayBox::transposed).toList() : boxes,
        format.columnMajor() ? Boxes.transposed(own, boxes.get(call.rank()).lengths()) : own,
        format.firstByte(),
        format.order());
  }

  @Override
  public void close() {
    try {
      if (channel != null) {
        channel.close();
      }
    } catch (IOException ignored) {
      // Nothing was written, so nothing is lost.
    }
  }
}
