package io.muster.bootstrap.cache;

import io.muster.bootstrap.process.LaunchException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * The launcher's files, in owner-only folders under {@code $MUSTER_CACHE}, or else {@code muster}
 * in the user's cache folder. Any number of launchers may share it.
 */
public final class Cache {
  private final Path root;

  /** Writes a new entry's files. */
  @FunctionalInterface
  public interface Filler {
    void fill(Path folder) throws IOException, InterruptedException;
  }

  public Cache(Path root) {
    this.root = root.toAbsolutePath();
  }

  /** Finds this user's cache; {@code bin/muster} looks in the same places. */
  public static Cache locate() throws IOException {
    String chosen = variable("MUSTER_CACHE", "");
    String home = variable("HOME", System.getProperty("user.home"));
    Path root =
        chosen.isEmpty()
            ? Path.of(variable("XDG_CACHE_HOME", home + "/.cache"), "muster")
            : Path.of(chosen);
    try {
      if (Files.isWritable(createPrivate(root))) {
        return new Cache(root);
      }
    } catch (IOException expected) {
      // Containers often have no home to write to.
    }
    if (!chosen.isEmpty()) {
      throw LaunchException.usage("MUSTER_CACHE names " + root + ", which is no writable folder");
    }
    return inTemporaryFolder();
  }

  private static Cache inTemporaryFolder() throws IOException {
    Path probe = Files.createTempFile("muster", "");
    try {
      Path root = createPrivate(probe.resolveSibling("muster-" + Files.getOwner(probe).getName()));
      if (!Files.getOwner(root, LinkOption.NOFOLLOW_LINKS).equals(Files.getOwner(probe))) {
        throw LaunchException.failed(root + " is another user's; set MUSTER_CACHE to a folder");
      }
      return new Cache(root);
    } finally {
      Files.delete(probe);
    }
  }

  private static String variable(String name, String fallback) {
    String value = System.getenv(name);
    return value == null || value.isEmpty() ? fallback : value;
  }

  private static Path createPrivate(Path folder) throws IOException {
    return Files.isDirectory(folder)
        ? folder
        : Files.createDirectories(
            folder,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
  }

  public Path shelf(String name) throws IOException {
    return createPrivate(root.resolve(name));
  }

  /**
   * Returns an entry's folder, which one launcher fills while any others wait. It appears whole or
   * not at all.
   *
   * @param kept how many of the most recently used entries the shelf holds
   */
  public Path entry(String folderName, String key, int kept, Filler filler)
      throws IOException, InterruptedException {
    Path shelf = shelf(folderName);
    Path entry = shelf.resolve(key);
    if (entry.toFile().setLastModified(System.currentTimeMillis())) {
      return entry;
    }
    try (FileChannel lockFile =
            FileChannel.open(
                shelf.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        FileLock unused = lockFile.lock()) {
      if (!Files.isDirectory(entry)) {
        prune(shelf, kept - 1);
        Path draft = Files.createTempDirectory(shelf, "draft-");
        try {
          filler.fill(draft);
          Files.move(draft, entry, StandardCopyOption.ATOMIC_MOVE);
        } finally {
          delete(draft);
        }
      }
    }
    return entry;
  }

  private static void prune(Path shelf, int kept) throws IOException {
    List<Path> newestFirst;
    try (Stream<Path> entries = Files.list(shelf)) {
      newestFirst =
          entries
              .filter(Files::isDirectory)
              .sorted(Comparator.comparingLong(entry -> -entry.toFile().lastModified()))
              .toList();
    }
    int room = kept;
    for (Path entry : newestFirst) {
      // Under the lock, a draft is what a killed launcher left.
      if (entry.getFileName().toString().startsWith("draft-") || room-- <= 0) {
        delete(entry);
      }
    }
  }

  private static void delete(Path folder) throws IOException {
    if (Files.exists(folder)) {
      try (Stream<Path> tree = Files.walk(folder)) {
        for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
          Files.deleteIfExists(path);
        }
      }
    }
  }
}
