package io.muster.runtime.file;

import io.muster.SharedFiles.Dtype;
import io.muster.Slice;
import io.muster.runtime.data.Span;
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

  /** Without {@code as}, the file gets the slice's own type. */
  public static void write(
      FileCall call, @Nullable Slice data, @Nullable ArrayBox box, @Nullable Dtype as) {
    Span own = call.obtain(() -> RankBoxes.elements(data));
    Dtype dtype = as == null ? Dtypes.of(own.type()) : as;
    List<ArrayBox> boxes = RankBoxes.agree(call, own, box, dtype).gather(dtype);
    byte[] header = call.isNpy() ? NpyHeader.encode(dtype, boxes.get(0).shape()) : new byte[0];
    ArrayLayout layout = new ArrayLayout(header.length, dtype, ByteOrder.LITTLE_ENDIAN, false);
    long[] token = {ThreadLocalRandom.current().nextLong()};
    call.communicator.broadcast(Slice.of(token), 0);
    TemporaryFile temporary =
        call.obtain(
            () -> {
              RankBoxes.checkCover(boxes, call.rank());
              BareFiles.checkName(call);
              return TemporaryFile.beside(call.file, token[0]);
            });
    // Every rank removes it, since any one of them may be the last alive.
    try (temporary) {
      call.together(
          () -> {
            if (call.rank() == 0) {
              temporary.create(layout.fileBytes(boxes.get(0)));
            }
          });
      FileChannel file = call.obtain(temporary::open);
      ChunkRounds rounds = call.obtain(() -> new ChunkRounds(call, boxes, own, layout));
      FileSync sync = new FileSync(file, call::inBackground);
      rounds.write(header, file, sync);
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
