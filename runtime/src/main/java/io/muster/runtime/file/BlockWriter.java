package io.muster.runtime.file;

import io.muster.Slice;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;

/**
 * Writes one rank's stretch of a file so that no two ranks write to the same block of 64 KiB. The
 * client of a network file system may write back a whole cached page, with zeros or old bytes in
 * the part that another host has written meanwhile. So a block is written by the rank whose stretch
 * holds its first byte. A rank whose stretch begins inside a block keeps that part, its head, and
 * sends it to the block's writer at the end.
 */
final class BlockWriter {
  /** The largest page size in common use, and a multiple of the others. */
  static final int BLOCK_BYTES = 64 << 10;

  private final FileCall call;
  private final long[] starts;
  private final Output file;
  private final byte[] head;

  /** Takes all of a buffer whose position is 0. */
  interface Output {
    void write(ByteBuffer bytes, long position) throws IOException;
  }

  /**
   * {@code starts} has the first byte of each rank's stretch, from 0 on, then the file's length.
   */
  BlockWriter(FileCall call, long[] starts, Output file) {
    this.call = call;
    this.starts = starts;
    this.file = file;
    head = new byte[headBytes(call.rank())];
  }

  /** Local: takes bytes of this rank's stretch. */
  void write(ByteBuffer bytes, long position) throws IOException {
    long offset = position - starts[call.rank()];
    int kept = (int) Math.max(0, Math.min(head.length - offset, bytes.remaining()));
    if (kept > 0) {
      bytes.get(head, (int) offset, kept);
    }
    file.write(bytes.slice(), position + kept);
  }

  /**
   * Collective: writes the heads. Those that one rank gets follow its own stretch without a gap.
   */
  void finish() {
    int ranks = starts.length - 1;
    if (IntStream.range(0, ranks).allMatch(rank -> headBytes(rank) == 0)) {
      return;
    }
    int me = call.rank();
    int[] sent = new int[ranks];
    int[] received = new int[ranks];
    for (int rank = 0; rank < ranks; rank++) {
      sent[rank] = writesHead(rank, me) ? head.length : 0;
      received[rank] = writesHead(me, rank) ? headBytes(rank) : 0;
    }
    byte[] tail = new byte[IntStream.of(received).sum()];
    call.communicator.allToAll(Slice.of(head), sent, Slice.of(tail), received);
    call.attempt(() -> file.write(ByteBuffer.wrap(tail), starts[me + 1]));
  }

  private int headBytes(int rank) {
    return (int)
        Math.min(Math.floorMod(-starts[rank], BLOCK_BYTES), starts[rank + 1] - starts[rank]);
  }

  private boolean writesHead(int writer, int rank) {
    long block = starts[rank] - starts[rank] % BLOCK_BYTES;
    return starts[writer] <= block && block < starts[writer + 1];
  }
}
