package io.muster.runtime.file;

import io.muster.MismatchException;
import io.muster.SharedFiles.Dtype;
import io.muster.runtime.data.Span;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Moves an array between the ranks' boxes and its file. Each rank serves one stretch of the file, a
 * chunk in each round, and one all-to-all a round moves the pieces between chunks and boxes. So the
 * file sees only large transfers, however the boxes cut it, and a rank needs one chunk of memory.
 * If the boxes are themselves stretches of the file in rank order, most elements stay on their own
 * rank. The pieces travel in the slices' type; if the file has another, the serving rank converts
 * each chunk, in a second buffer.
 */
final class ChunkRounds {
  private static final int CHUNK_BYTES = 4 << 20;

  private final FileCall call;
  private final ArrayLayout layout;

  /** These boxes, one for each rank, and this rank's elements are in the order of the file. */
  private final List<ArrayBox> boxes;

  private final Span own;
  private final Dtype sliceType;
  private final Dtype fileType;
  private final Chunks chunks;

  /** A chunk in each of the two types. They are one buffer if the types are the same. */
  private final ByteBuffer sliceBytes;

  private final ByteBuffer fileBytes;
  private final Span staged;

  ChunkRounds(FileCall call, List<ArrayBox> boxes, Span own, ArrayLayout layout) {
    this.call = call;
    this.layout = layout;
    this.boxes = boxes.stream().map(layout::inFile).toList();
    this.own = layout.inFile(own, boxes.get(call.rank()));
    sliceType = Dtypes.of(own.type());
    fileType = Dtypes.component(layout.dtype());
    int widest = Math.max(Dtypes.bytes(sliceType), Dtypes.bytes(fileType));
    // If every rank reads all of a chunk, that must still fit one slice.
    int limit = Math.min(CHUNK_BYTES / widest, Integer.MAX_VALUE / boxes.size());
    chunks = new Chunks(this.boxes.get(0).shape(), limit);
    fileBytes = allocate(fileType).order(layout.order());
    sliceBytes = converts() ? allocate(sliceType).order(ByteOrder.nativeOrder()) : fileBytes;
    staged = Span.ofBytes(own.type(), sliceBytes);
  }

  private ByteBuffer allocate(Dtype type) {
    return ByteBuffer.allocateDirect(servesAny() ? chunks.maxElements() * Dtypes.bytes(type) : 0);
  }

  private boolean converts() {
    return sliceType != fileType;
  }

  boolean servesAny() {
    return firstChunk(call.rank()) < firstChunk(call.rank() + 1);
  }

  /** After a failure of its own, a rank goes on with the rounds, for the others' sake. */
  void write(byte[] header, FileChannel file, FileSync sync) {
    BlockWriter blocks =
        new BlockWriter(call, stretches(), (bytes, position) -> writeFully(file, bytes, position));
    if (call.rank() == 0) {
      call.attempt(() -> blocks.write(ByteBuffer.wrap(header), 0));
    }
    for (long round = 0; round < rounds(); round++) {
      ArrayBox chunk = chunk(call.rank(), round);
      call.allToAll(piecesOfBox(round), piecesOfChunk(chunk));
      if (chunk != null) {
        call.attempt(() -> convertForFile(chunk));
        call.attempt(() -> blocks.write(bytesOf(chunk), positionOf(chunk)));
        sync.onWritten(chunk.elements() * Dtypes.bytes(fileType));
      }
    }
    blocks.finish();
  }

  void read(FileChannel file) {
    for (long round = 0; round < rounds(); round++) {
      ArrayBox chunk = chunk(call.rank(), round);
      if (chunk != null && boxes.stream().anyMatch(chunk::overlaps)) {
        call.attempt(() -> readFully(file, bytesOf(chunk), positionOf(chunk)));
        call.attempt(() -> convertForSlices(chunk));
      }
      call.allToAll(piecesOfChunk(chunk), piecesOfBox(round));
    }
  }

  private void convertForFile(ArrayBox chunk) {
    String misfit =
        converts()
            ? convert(chunk, new Conversion(sliceType, sliceBytes, fileType, fileBytes, true))
            : null;
    if (misfit != null) {
      throw new IllegalArgumentException(misfit + " does not fit " + Dtypes.name(layout.dtype()));
    }
  }

  private void convertForSlices(ArrayBox chunk) {
    String misfit =
        converts()
            ? convert(chunk, new Conversion(fileType, fileBytes, sliceType, sliceBytes, false))
            : null;
    if (misfit != null) {
      throw new MismatchException(
          "it holds %s, and %s does not fit a slice of %s"
              .formatted(Dtypes.name(layout.dtype()), misfit, own.type()));
    }
  }

  /** Describes the first number that does not fit, leaving out those that are in nobody's box. */
  private @Nullable String convert(ArrayBox chunk, Conversion conversion) {
    List<ArrayBox> wanted = boxes.stream().filter(chunk::overlaps).toList();
    int end = (int) chunk.elements();
    for (int at = conversion.convert(0, end); at < end; at = conversion.convert(at + 1, end)) {
      long[] index = chunk.indexOf(at);
      for (ArrayBox box : wanted) {
        if (box.contains(index)) {
          return "the value %s at index %s"
              .formatted(conversion.describe(at), layout.describe(index));
        }
      }
    }
    return null;
  }

  /** Returns where each rank's stretch begins, then the file's length. Rank 0's has the header. */
  private long[] stretches() {
    long[] starts = new long[boxes.size() + 1];
    long length = layout.firstByte() + boxes.get(0).arrayElements() * Dtypes.bytes(fileType);
    for (int rank = 1; rank < starts.length; rank++) {
      long first = firstChunk(rank);
      starts[rank] = first < chunks.count() ? positionOf(chunks.get(first)) : length;
    }
    return starts;
  }

  private static void writeFully(FileChannel file, ByteBuffer bytes, long position)
      throws IOException {
    while (bytes.hasRemaining()) {
      file.write(bytes, position + bytes.position());
    }
  }

  static void readFully(FileChannel file, ByteBuffer bytes, long position) throws IOException {
    while (bytes.hasRemaining()) {
      if (file.read(bytes, position + bytes.position()) < 0) {
        throw new EOFException("it ends too soon, after " + file.size() + " bytes");
      }
    }
  }

  private long rounds() {
    return Chunks.divideUp(chunks.count(), boxes.size());
  }

  private long firstChunk(int rank) {
    return Chunks.divideUp(chunks.count() * rank, boxes.size());
  }

  private @Nullable ArrayBox chunk(int rank, long round) {
    long number = firstChunk(rank) + round;
    return number < firstChunk(rank + 1) ? chunks.get(number) : null;
  }

  /** Returns what this rank's box has of each rank's chunk. */
  private List<Span> piecesOfBox(long round) {
    List<Span> pieces = new ArrayList<>();
    for (int rank = 0; rank < boxes.size(); rank++) {
      ArrayBox chunk = chunk(rank, round);
      pieces.add(chunk == null ? first(0) : boxes.get(call.rank()).shared(own, chunk));
    }
    return pieces;
  }

  /** Returns what this rank's chunk has of each rank's box. */
  private List<Span> piecesOfChunk(@Nullable ArrayBox chunk) {
    Span elements = first(chunk == null ? 0 : (int) chunk.elements());
    return boxes.stream()
        .map(box -> chunk == null ? elements : chunk.shared(elements, box))
        .toList();
  }

  private Span first(int elements) {
    return staged.strided(1, elements, 0);
  }

  private ByteBuffer bytesOf(ArrayBox chunk) {
    return fileBytes.slice(0, (int) chunk.elements() * Dtypes.bytes(fileType));
  }

  private long positionOf(ArrayBox chunk) {
    return layout.firstByte() + chunk.offset() * Dtypes.bytes(fileType);
  }
}
