package io.muster.actors.checkpoint;

import io.muster.runtime.checkpoint.Storage;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/**
 * A file that is being written. The kernel would leave the disk idle until the final sync, so a
 * second thread syncs what has been written so far, while the writing goes on.
 */
final class FileOutput implements Storage.Output {
  private static final long SYNC_AFTER_BYTES = 8 << 20;

  private final FileChannel file;
  private @Nullable FutureTask<Boolean> earlySync;
  private long unsyncedBytes;

  FileOutput(FileChannel file) {
    this.file = file;
  }

  @Override
  public void write(byte[] bytes) throws IOException {
    ByteBuffer rest = ByteBuffer.wrap(bytes);
    while (rest.hasRemaining()) {
      unsyncedBytes += file.write(rest);
    }
    if (unsyncedBytes >= SYNC_AFTER_BYTES && (earlySync == null || earlySync.isDone())) {
      awaitEarlySync();
      unsyncedBytes = 0;
      earlySync =
          new FutureTask<>(
              () -> {
                file.force(false);
                return true;
              });
      Thread thread = new Thread(earlySync, "muster-sync");
      thread.setDaemon(true);
      thread.start();
    }
  }

  @Override
  public void sync() throws IOException {
    awaitEarlySync();
    file.force(true);
  }

  /** The kernel reports a lost write to one sync only, so no failure may go unseen. */
  private void awaitEarlySync() throws IOException {
    try {
      if (earlySync != null) {
        earlySync.get();
      }
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException failure ? failure : new IOException(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while waiting for the disk");
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
