package io.muster.runtime.file;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** One rank's view of a file that is being written beside the one that it will replace. */
final class TemporaryFile implements AutoCloseable {
  /** A smaller file is freed in about a millisecond. */
  static final long LARGE_BYTES = 8 << 20;

  /** File systems that can replace an open file in one step. Those over a network cannot. */
  private static final Set<String> LOCAL_FILE_SYSTEMS =
      Set.of("ext4", "xfs", "btrfs", "overlay", "tmpfs");

  private final Path target;
  private final Path folder;
  private final Path path;

  /** A private folder, and the file in it, until that has the target's attributes. */
  private final Path staging;

  private final Path staged;
  private @Nullable FileChannel channel;

  private TemporaryFile(Path target, Path folder, String name) {
    this.target = target;
    this.folder = folder;
    path = folder.resolve(name + ".tmp");
    staging = folder.resolve(name + ".new.tmp");
    staged = staging.resolve("file");
  }

  /**
   * Checks that the target can be replaced, and creates nothing. A link stays, and the file that it
   * names is replaced or created.
   */
  static TemporaryFile beside(Path file, long token) throws IOException {
    Path target = FolderEntries.follow(file);
    Path folder = target.getParent();
    if (folder != null && !Files.isDirectory(folder)) {
      throw new IOException("its host has no folder " + folder);
    }
    BasicFileAttributes old = attributesOf(file);
    if (folder == null || (old != null && !old.isRegularFile())) {
      throw new IOException("it is a folder or a device; name a file");
    } else if (old != null && !Files.isWritable(target)) {
      throw new AccessDeniedException(target.toString());
    }
    return new TemporaryFile(target, folder, ".muster-" + Long.toHexString(token));
  }

  /** Throws if the system will not follow a link, as Linux will not a stranger's in /tmp. */
  private static @Nullable BasicFileAttributes attributesOf(Path file) throws IOException {
    try {
      return Files.readAttributes(file, BasicFileAttributes.class);
    } catch (NoSuchFileException absent) {
      return null;
    }
  }

  /**
   * Creates it with the attributes of the file that it will replace, and at its final length. An
   * NFS client takes a page past the end of the file, as it knows it, for zeros, and writes it
   * whole.
   */
  void create(long length) throws IOException {
    UnfinishedFiles.add(paths());
    if (Files.exists(target)
        && target.getFileSystem().supportedFileAttributeViews().contains("unix")) {
      Files.createDirectory(
          staging,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      KeptAttributes.create(staged, length, target, ExtendedAttributes.LINUX);
      Files.move(staged, path, StandardCopyOption.ATOMIC_MOVE);
      Files.delete(staging);
    } else {
      try (RandomAccessFile file = new RandomAccessFile(Files.createFile(path).toFile(), "rw")) {
        file.setLength(length);
      }
    }
  }

  private List<Path> paths() {
    return List.of(path, staging, staged);
  }

  /**
   * Opens it for writing only, or else an NFS client would read pages and write them back whole.
   */
  FileChannel open() throws IOException {
    try {
      channel = FileChannel.open(path, StandardOpenOption.WRITE);
      return channel;
    } catch (NoSuchFileException e) {
      throw new IOException(
          "its folder is not the one that rank 0 sees; name one that all hosts share", e);
    }
  }

  private void syncFolder() throws IOException {
    try {
      FolderEntries.sync(folder);
    } catch (IOException e) {
      throw new IOException("the new file is in place, but its folder cannot be synced: " + e, e);
    }
  }

  /**
   * Freeing the old file takes a quarter of the time that writing the new one does. So a large one
   * is held open over the rename and the sync, and freed when the background closes it.
   */
  void replaceTarget(Consumer<Runnable> background) throws IOException {
    FileChannel old = openLargeLocalTarget();
    try {
      Files.move(path, target, StandardCopyOption.ATOMIC_MOVE);
      syncFolder();
      if (old != null) {
        background.accept(() -> CloseHelper.quietClose(old));
      }
    } catch (IOException | RuntimeException e) {
      CloseHelper.quietClose(old);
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

  /**
   * Removes it, unless it has replaced the target; then this host's next open finds the new file.
   */
  @Override
  public void close() {
    CloseHelper.quietClose(channel);
    UnfinishedFiles.delete(paths());
    FolderEntries.refreshFolderOf(target);
  }
}
