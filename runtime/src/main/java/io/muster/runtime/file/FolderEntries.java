package io.muster.runtime.file;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;

/** Keeps a host's view of the names in a folder, and the disk's, up to date. */
public final class FolderEntries {
  /** As many as Linux follows. */
  private static final int MAX_LINKS = 40;

  /** What a file system that cannot sync a folder says. The JDK gives no error number. */
  private static final Set<String> UNSUPPORTED =
      Set.of("Invalid argument", "Operation not supported", "Function not implemented");

  private FolderEntries() {}

  /**
   * Returns where the links at a path lead, whether or not a file is there. It refreshes each
   * folder on the way.
   */
  static Path follow(Path file) throws IOException {
    Path path = file.toAbsolutePath();
    for (int links = 0; links <= MAX_LINKS; links++) {
      refreshFolderOf(path);
      if (!Files.isSymbolicLink(path)) {
        return path;
      }
      path = path.resolveSibling(Files.readSymbolicLink(path));
    }
    throw new IOException("its symbolic links form a loop");
  }

  /**
   * An NFS client remembers for up to a minute which file has a name, or that none has. Opening the
   * folder makes it ask the server whether the folder has changed.
   */
  public static void refreshFolderOf(Path file) {
    Path folder = file.toAbsolutePath().getParent();
    if (folder == null) {
      return;
    } else if (!Files.isDirectory(folder)) {
      refreshFolderOf(folder);
    }
    try {
      if (Files.isDirectory(folder)) {
        FileChannel.open(folder).close();
      }
    } catch (IOException unreadable) {
      // Its files may be open to this user all the same.
    }
  }

  /** Makes the names in the folder survive a loss of power, where the system offers a way. */
  public static void sync(Path folder) throws IOException {
    try (FileChannel entries = FileChannel.open(folder)) {
      entries.force(true);
    } catch (AccessDeniedException unreadable) {
      // Only those who may list a folder can sync it.
    } catch (IOException e) {
      if (!UNSUPPORTED.contains(String.valueOf(e.getMessage()))) {
        throw e;
      }
    }
  }
}
