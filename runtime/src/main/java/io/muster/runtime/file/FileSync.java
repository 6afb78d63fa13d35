package io.muster.runtime.file;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Puts a rank's writes on the disk. It begins in the background, so the disk works meanwhile. */
final class FileSync {
  static final long EARLY_SYNC_BYTES = 32 << 20;

  private final FileChannel file;
  private final Consumer<Runnable> background;
  private long unsyncedBytes;
  private volatile boolean syncing;

  /**
   * What an early sync threw. It is kept, since the system reports a failed write to only one sync.
   */
  private @Nullable IOException failure;

  FileSync(FileChannel file, Consumer<Runnable> background) {
    this.file = file;
    this.background = background;
  }

  void onWritten(long bytes) {
    unsyncedBytes += bytes;
    if (unsyncedBytes >= EARLY_SYNC_BYTES && !syncing) {
      unsyncedBytes = 0;
      syncing = true;
      background.accept(this::syncEarly);
    }
  }

  private synchronized void syncEarly() {
    try {
      file.force(false);
      syncing = false;
    } catch (IOException e) {
      failure = e;
    }
  }

  /**
   * Syncs the rest and closes the file. A network's file system may tell of a full disk only now.
   */
  synchronized void finish() throws IOException {
    if (failure != null) {
      throw failure;
    }
    file.force(false);
    file.close();
  }
}
