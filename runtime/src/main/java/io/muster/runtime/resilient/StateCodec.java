package io.muster.runtime.resilient;

import io.muster.runtime.checkpoint.ChunkPool;
import io.muster.runtime.checkpoint.Snapshot;
import io.muster.runtime.codec.Handles;
import io.muster.runtime.codec.ObjectCodec;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;

/** Turns one loop's states into snapshots and back. */
final class StateCodec<S> {
  final ChunkPool pool = new ChunkPool();

  private final ObjectCodec codec;
  private final Handles handles;

  StateCodec(ObjectCodec codec, Handles handles) {
    this.codec = codec;
    this.handles = handles;
  }

  Snapshot encode(S state) {
    return encode(state, Long.MAX_VALUE);
  }

  Snapshot encode(S state, long maxBytes) {
    Snapshot.Writer writer = new Snapshot.Writer(pool, maxBytes);
    try {
      codec.writeStored(state, handles, writer);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return writer.finish();
  }

  /** Returns a number that changes with the state, or -1 if the state cannot travel. */
  long checksum(S state) {
    CheckedOutputStream out =
        new CheckedOutputStream(OutputStream.nullOutputStream(), new CRC32C());
    try {
      codec.writeStored(state, handles, out);
    } catch (IllegalArgumentException e) {
      return -1;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.getChecksum().getValue();
  }

  @SuppressWarnings({"unchecked", "NullAway"}) // A snapshot holds what the user's code gave.
  S decode(Snapshot snapshot) {
    try {
      return (S) codec.readStored(snapshot.open(), snapshot.bytes(), handles, snapshot.version());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
