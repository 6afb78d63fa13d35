package io.muster.runtime.file;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One rank's view of a file that is being written beside the one that it will replace. */
final class TemporaryFile implements AutoCloseable {
  /** A smaller file is freed in about a millisecond. */
  static final long LARGE_BYTES = 8 << 20;

  /** Those over a network cannot replace a file in one step while it is open. */
  private static final Set<String> LOCAL_FILE_SYSTEMS =
      Set.of("ext4", "xfs", "btrfs", "overlay", "tmpfs");

  private final Path target;
  private final Path path;
  private @Nullable FileChannel channel;

  private TemporaryFile(Path target, Path path) {
    this.target = target;
    this.path = path;
  }

  /**
   * Checks that the target can be replaced, and creates nothing. A link stays, and its file goes.
   */
  static TemporaryFile beside(Path file, long token) throws IOException {
    boolean exists = Files.exists(file);
    Path target = exists ? file.toRealPath() : file.toAbsolutePath();
    Path folder = target.getParent();
    if (folder == null || (exists && !Files.isRegularFile(target))) {
      throw new IOException("it is a folder or a device; name a file");
    } else if (!Files.isDirectory(folder)) {
      throw new IOException("its host has no folder " + folder);
    } else if (exists && !Files.isWritable(target)) {
      throw new AccessDeniedException(target.toString());
    }
    return new TemporaryFile(target, folder.resolve(".muster-" + Long.toHexString(token) + ".tmp"));
  }

  /** Makes it empty, and no more widely readable than the file that it will replace. */
  void create() throws IOException {
    Files.createFile(path);
    PosixFileAttributeView old = Files.getFileAttributeView(target, PosixFileAttributeView.class);
    if (old != null && Files.exists(target)) {
      Files.setPosixFilePermissions(path, old.readAttributes().permissions());
    }
  }

  FileChannel open() throws IOException {
    try {
      channel = FileChannel.open(path, StandardOpenOption.WRITE);
      return channel;
    } catch (NoSuchFileException e) {
      throw new IOException(
          "its folder is not the one that rank 0 sees; name one that all hosts share", e);
    }
  }

  /**
   * Freeing the old file takes a quarter of the time that writing the new one does. So a large one
   * is held open over the rename, and freed when the background closes it.
   */
  void replaceTarget(Consumer<Runnable> background) throws IOException {
    FileChannel old = openLargeLocalTarget();
    try {
      Files.move(path, target, StandardCopyOption.ATOMIC_MOVE);
      if (old != null) {
        background.accept(() -> closeQuietly(old));
      }
    } catch (IOException | RuntimeException e) {
      closeQuietly(old);
      throw e;
    }
  }

  private @Nullable FileChannel openLargeLocalTarget() {
    try {
      return Files.size(target) >= LARGE_BYTES
              && LOCAL_FILE_SYSTEMS.contains(Files.getFileStore(target).type())
          ? FileChannel.open(target)
          : null;
    } catch (IOException absentOrUnreadable) {
      return null;
    }
  }

  private static void closeQuietly(@Nullable FileChannel file) {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException ignored) {
      // What it holds is no longer wanted.
    }
  }

  /** Removes it, unless it has replaced the target. */
  @Override
  public void close() {
    closeQuietly(channel);
    try {
      Files.deleteIfExists(path);
    } catch (IOException ignored) {
      // The write has failed already, for a reason that says more.
    }
  }
}
