package io.muster.runtime.file;

import io.muster.Slice;
import io.muster.runtime.data.Span;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Writes an array from all ranks. The new file takes its name once every rank has synced its part.
 */
public final class ArrayWriter {
  private ArrayWriter() {}

  public static void write(FileCall call, @Nullable Slice data, @Nullable ArrayBox box) {
    Span own = call.obtain(() -> RankBoxes.elements(data, box));
    List<ArrayBox> boxes = RankBoxes.gather(call, own, box);
    byte[] header = call.isNpy() ? NpyHeader.encode(own.type(), boxes.get(0).shape()) : new byte[0];
    long[] token = {ThreadLocalRandom.current().nextLong()};
    call.communicator.broadcast(Slice.of(token), 0);
    TemporaryFile temporary =
        call.obtain(
            () -> {
              RankBoxes.checkCover(boxes, call.rank());
              return TemporaryFile.beside(call.file, token[0]);
            });
    // Every rank removes it, since any one of them may be the last alive.
    try (temporary) {
      call.together(
          () -> {
            if (call.rank() == 0) {
              temporary.create();
            }
          });
      FileChannel file = call.obtain(temporary::open);
      ChunkRounds rounds =
          call.obtain(
              () -> new ChunkRounds(call, boxes, own, header.length, ByteOrder.LITTLE_ENDIAN));
      if (call.rank() == 0) {
        call.attempt(() -> ChunkRounds.writeFully(file, ByteBuffer.wrap(header), 0));
      }
      FileSync sync = new FileSync(file, call::inBackground);
      rounds.write(file, sync);
      call.together(call.rank() == 0 || rounds.servesAny() ? sync::finish : file::close);
      call.together(
          () -> {
            if (call.rank() == 0) {
              temporary.replaceTarget(call::inBackground);
            }
          });
    }
  }
}
