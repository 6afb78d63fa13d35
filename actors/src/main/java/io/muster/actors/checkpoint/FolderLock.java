package io.muster.actors.checkpoint;

import io.muster.runtime.checkpoint.CheckpointHost;
import io.muster.runtime.settings.Setting;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * Marks a checkpoint folder as in use, for as long as any process of its run lives. Thread-safe.
 *
 * <p>Each process of the run holds a shared lock on one byte of the lock file, at an offset that is
 * computed from the run's name. The first process of a new run checks that it could lock all the
 * other bytes, which shows that no other run is alive. It locks byte 0 during that check, so that
 * two runs cannot check at once.
 */
final class FolderLock implements Closeable {
  private static final String FILE = "muster.lock";
  private static final long POLL_MILLIS = 250;

  /** A lease of Linux's NFS server lasts 90 s. */
  private static final Duration FOR_LEASE = Duration.ofMinutes(2);

  /** A killed process keeps its locks until the kernel has freed its memory. */
  private static final Duration FOR_EXIT = Duration.ofSeconds(2);

  private static final Pattern NETWORK_TYPES =
      Pattern.compile("nfs|lustre|gpfs|ceph|beegfs|cifs|smb|gluster|panfs|weka");

  /**
   * Closing any descriptor of a file frees all of the process's locks on that file, so the process
   * opens each lock file only once.
   */
  private static final Map<Path, LockFile> OPEN = new HashMap<>();

  private final Path path;

  private record LockFile(FileChannel channel, long offset, Set<FolderLock> holders) {}

  private FolderLock(Path path) {
    this.path = path;
  }

  /**
   * Takes the lock as a run's first process, and waits for a while if other processes hold it. They
   * may be dead: a file server keeps the locks of a crashed host until that host's lease ends.
   */
  static FolderLock await(Path folder, String run, Consumer<String> say) throws IOException {
    try {
      return take(folder, run, true);
    } catch (CheckpointHost.InUseException e) {
      return await(folder, run, patience(Files.getFileStore(folder).type()), say);
    }
  }

  static Duration patience(String fileSystemType) {
    return NETWORK_TYPES.matcher(fileSystemType).find() ? FOR_LEASE : FOR_EXIT;
  }

  static FolderLock await(Path folder, String run, Duration limit, Consumer<String> say)
      throws IOException {
    long deadline = System.nanoTime() + limit.toNanos();
    for (boolean first = true; ; first = false) {
      try {
        return take(folder, run, true);
      } catch (CheckpointHost.InUseException e) {
        if (isHeldHere(folder) || System.nanoTime() - deadline > 0) {
          throw e;
        }
      }
      if (first && limit.compareTo(FOR_EXIT) > 0) {
        say.accept(
            "%s is locked by another job; waiting up to %s, in case that job's host has crashed and the file server still holds its lock"
                .formatted(folder, Setting.describe(limit)));
      }
      try {
        Thread.sleep(POLL_MILLIS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("the wait for its lock was interrupted");
      }
    }
  }

  private static boolean isHeldHere(Path folder) throws IOException {
    Path path = folder.toRealPath().resolve(FILE);
    synchronized (OPEN) {
      return OPEN.containsKey(path);
    }
  }

  static FolderLock take(Path folder, String run, boolean first) throws IOException {
    long offset =
        2
            + (UUID.nameUUIDFromBytes(run.getBytes(StandardCharsets.UTF_8))
                    .getLeastSignificantBits()
                & ((1L << 60) - 1));
    FolderLock lock = new FolderLock(folder.toRealPath().resolve(FILE));
    synchronized (OPEN) {
      LockFile file = OPEN.get(lock.path);
      if (file == null) {
        file = new LockFile(open(lock.path, offset, first), offset, new HashSet<>());
        OPEN.put(lock.path, file);
      } else if (file.offset() != offset) {
        throw new CheckpointHost.InUseException();
      }
      file.holders().add(lock);
    }
    return lock;
  }

  private static FileChannel open(Path path, long offset, boolean first) throws IOException {
    FileChannel channel =
        FileChannel.open(
            path,
            Set.of(StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE),
            FileStorage.OWNER_ONLY);
    try (FileLock turn = first ? channel.lock(0, 1, false) : null) {
      if (first && !(isFree(channel, 1, offset) && isFree(channel, offset + 1, Long.MAX_VALUE))) {
        throw new CheckpointHost.InUseException();
      }
      channel.lock(offset, 1, true);
      return channel;
    } catch (IOException | RuntimeException e) {
      channel.close();
      throw e;
    }
  }

  private static boolean isFree(FileChannel channel, long from, long to) throws IOException {
    try (FileLock probe = channel.tryLock(from, to - from, false)) {
      return probe != null;
    }
  }

  /**
   * Deletes the lock file. The caller must hold the lock, and nobody else may have the file open.
   */
  static void deleteFile(Path folder) throws IOException {
    Files.deleteIfExists(folder.resolve(FILE));
  }

  @Override
  public void close() throws IOException {
    synchronized (OPEN) {
      LockFile file = OPEN.get(path);
      if (file != null && file.holders().remove(this) && file.holders().isEmpty()) {
        OPEN.remove(path);
        file.channel().close();
      }
    }
  }
}
