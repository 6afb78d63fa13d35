package io.muster.runtime.file;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** The file of a call that reads, as one rank has opened it. */
final class InputFile implements AutoCloseable {
  private final FileCall call;
  private @Nullable FileChannel channel;
  private long[] stampBeforeOpening = {};

  InputFile(FileCall call) {
    this.call = call;
  }

  /** Local. */
  FileChannel open() throws IOException {
    // Another host may have just made or replaced the file.
    FolderEntries.follow(call.file);
    // Opening a pipe would wait for a writer.
    if (!Files.readAttributes(call.file, BasicFileAttributes.class).isRegularFile()) {
      throw new IOException("it is a folder or a device; name a file");
    }
    stampBeforeOpening = SameFile.stamp(call.file);
    channel = FileChannel.open(call.file);
    return channel;
  }

  FileChannel channel() {
    return Objects.requireNonNull(channel);
  }

  /** Collective: throws unless all ranks have opened files with the same bytes. */
  void checkSame() {
    SameFile.check(call, channel(), stampBeforeOpening);
  }

  @Override
  public void close() {
    CloseHelper.quietClose(channel);
  }
}
