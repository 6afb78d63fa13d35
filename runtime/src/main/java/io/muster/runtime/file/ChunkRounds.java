package io.muster.runtime.file;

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
 * Boxes that are whole stretches in rank order hardly travel.
 */
final class ChunkRounds {
  private static final int CHUNK_BYTES = 4 << 20;

  private final FileCall call;
  private final List<ArrayBox> boxes;
  private final Span own;
  private final Chunks chunks;
  private final long firstByte;
  private final ByteBuffer buffer;
  private final Span staged;

  /** The boxes, one for each rank, and this rank's elements are in the order of the file. */
  ChunkRounds(FileCall call, List<ArrayBox> boxes, Span own, long firstByte, ByteOrder order) {
    this.call = call;
    this.boxes = boxes;
    this.own = own;
    this.firstByte = firstByte;
    // If every rank reads all of a chunk, that must still fit one slice.
    int limit = Math.min(own.type().elements(CHUNK_BYTES), Integer.MAX_VALUE / boxes.size());
    chunks = new Chunks(boxes.get(0).shape(), limit);
    int elements = servesAny() ? chunks.maxElements() : 0;
    buffer = ByteBuffer.allocateDirect((int) own.type().bytes(elements)).order(order);
    staged = Span.ofBytes(own.type(), buffer);
  }

  boolean servesAny() {
    return firstChunk(call.rank()) < firstChunk(call.rank() + 1);
  }

  /** After a failure of its own, a rank goes on with the rounds, for the others' sake. */
  void write(FileChannel file, FileSync sync) {
    for (long round = 0; round < rounds(); round++) {
      ArrayBox chunk = chunk(call.rank(), round);
      call.allToAll(piecesOfBox(round), piecesOfChunk(chunk));
      if (chunk != null) {
        call.attempt(() -> writeFully(file, bytesOf(chunk), positionOf(chunk)));
        sync.onWritten(own.type().bytes((int) chunk.elements()));
      }
    }
  }

  void read(FileChannel file) {
    for (long round = 0; round < rounds(); round++) {
      ArrayBox chunk = chunk(call.rank(), round);
      if (chunk != null && boxes.stream().anyMatch(chunk::overlaps)) {
        call.attempt(() -> readFully(file, bytesOf(chunk), positionOf(chunk)));
      }
      call.allToAll(piecesOfChunk(chunk), piecesOfBox(round));
    }
  }

  static void writeFully(FileChannel file, ByteBuffer bytes, long position) throws IOException {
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
    return buffer.slice(0, (int) own.type().bytes((int) chunk.elements()));
  }

  private long positionOf(ArrayBox chunk) {
    return firstByte + chunk.offset() * own.type().bytes(1);
  }
}
