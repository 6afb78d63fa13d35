package io.muster.runtime.file;

import io.muster.MismatchException;
import io.muster.SharedFiles.Dtype;
import io.muster.Slice;
import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Span;
import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads an array into all ranks. Each checks the file for itself before any element moves. */
public final class ArrayReader implements AutoCloseable {
  private final FileCall call;
  private final InputFile input;

  private ArrayReader(FileCall call) {
    this.call = call;
    this.input = new InputFile(call);
  }

  public static void read(FileCall call, @Nullable Slice into, @Nullable ArrayBox box) {
    Span own = call.obtain(() -> RankBoxes.elements(into).writable());
    RankBoxes ranks = RankBoxes.agree(call, own, box, null);
    try (ArrayReader reader = new ArrayReader(call)) {
      FileChannel file = call.obtain(reader::open);
      NpyHeader header = call.isNpy() ? reader.commonHeader(file) : null;
      ArrayLayout layout =
          header == null
              ? new ArrayLayout(0, Dtypes.of(own.type()), ByteOrder.LITTLE_ENDIAN, false)
              : call.obtain(header::layout);
      List<ArrayBox> boxes = ranks.gather(layout.dtype());
      ChunkRounds rounds =
          call.obtain(
              () -> {
                checkArray(file, header, layout, own.type(), boxes.get(0));
                return new ChunkRounds(call, boxes, own, layout);
              });
      reader.input.checkSame();
      rounds.read(file);
      call.together(file::close);
    }
  }

  public static long[] shape(FileCall call) {
    return header(call, "shape").shape();
  }

  public static Dtype dtype(FileCall call) {
    return call.obtain(header(call, "type")::dtype);
  }

  private static NpyHeader header(FileCall call, String wanted) {
    try (ArrayReader reader = new ArrayReader(call)) {
      return reader.commonHeader(
          call.obtain(
              () -> {
                if (!call.isNpy()) {
                  throw new IllegalArgumentException("only a .npy file records its " + wanted);
                }
                return reader.open();
              }));
    }
  }

  /** Collective: returns the header once it is known to be the same on all ranks. */
  private NpyHeader commonHeader(FileChannel file) {
    NpyHeader header = call.obtain(() -> NpyHeader.read(file));
    long[][] fingerprints = call.allGather(header.fingerprint());
    call.together(
        () -> {
          if (fingerprints[call.rank()][0] != fingerprints[0][0]) {
            throw new MismatchException("it is not the file that rank 0 sees");
          }
        });
    return header;
  }

  private FileChannel open() throws IOException {
    BareFiles.checkName(call);
    FileChannel file = input.open();
    if (!call.isNpy()) {
      BareFiles.checkContent(file);
    }
    return file;
  }

  private static void checkArray(
      FileChannel file,
      @Nullable NpyHeader header,
      ArrayLayout layout,
      ElementType type,
      ArrayBox box)
      throws IOException {
    long bytes = layout.fileBytes(box);
    String array = type + Arrays.toString(box.shape());
    if (header == null) {
      if (file.size() != bytes) {
        throw new MismatchException(
            "it has %s bytes, but an array of %s takes %s".formatted(file.size(), array, bytes));
      }
    } else if (!Arrays.equals(header.shape(), box.shape())) {
      String pairs = Dtypes.components(layout.dtype()) == 1 ? "" : "pairs of ";
      throw new MismatchException("it holds %s, not %s%s".formatted(header, pairs, array));
    } else if (file.size() < bytes) {
      throw new IOException("it ends too soon, after %s of %s bytes".formatted(file.size(), bytes));
    }
  }

  @Override
  public void close() {
    input.close();
  }
}
