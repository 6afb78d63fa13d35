package io.muster.bootstrap.cache;

import io.muster.bootstrap.process.LaunchException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The launcher's files, under {@code $MUSTER_CACHE} or else under {@code muster} in the user's
 * cache folder. Only the owner may read them, and any number of launchers may share them.
 *
 * <p>Each kind of file has a folder, called a <em>shelf</em>, with one subfolder for each entry. A
 * launcher fills a new entry as a <em>draft</em>, and renames the draft when it is complete.
 */
public final class Cache {
  /** A draft older than this was left by a killed launcher, and is deleted. */
  private static final Duration DRAFT_LIFE = Duration.ofHours(1);

  private final Path root;
  private final ShelfLock lock;

  /** Writes a new entry's files. */
  @FunctionalInterface
  public interface Filler {
    void fill(Path folder) throws IOException, InterruptedException;
  }

  public Cache(Path root) {
    this(root, ShelfLock.usual());
  }

  Cache(Path root, ShelfLock lock) {
    this.lock = lock;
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
   * Returns an entry's folder, which appears whole or not at all. If several launchers fill it, the
   * first to finish wins.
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
            shelf.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      lock.acquire(lockFile, shelf);
      if (!Files.isDirectory(entry)) {
        prune(shelf, kept - 1);
        Path draft = Files.createTempDirectory(shelf, "draft-");
        try {
          filler.fill(draft);
          publish(draft, entry);
        } finally {
          delete(draft);
        }
      }
    }
    return entry;
  }

  private static void publish(Path draft, Path entry) throws IOException {
    try {
      Files.move(draft, entry, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      if (!Files.isDirectory(entry)) {
        throw e;
      }
    }
  }

  private static void prune(Path shelf, int kept) throws IOException {
    // Each time is read once, since other launchers may be changing them.
    Map<Path, Long> usedMillis = new HashMap<>();
    try (Stream<Path> entries = Files.list(shelf)) {
      entries
          .filter(Files::isDirectory)
          .forEach(entry -> usedMillis.put(entry, entry.toFile().lastModified()));
    }
    long staleMillis = System.currentTimeMillis() - DRAFT_LIFE.toMillis();
    int room = kept;
    for (Map.Entry<Path, Long> entry :
        usedMillis.entrySet().stream()
            .sorted(Map.Entry.<Path, Long>comparingByValue().reversed())
            .toList()) {
      boolean draft = entry.getKey().getFileName().toString().startsWith("draft-");
      if (draft ? entry.getValue() < staleMillis : room-- <= 0) {
        delete(entry.getKey());
      }
    }
  }

  private static void delete(Path folder) throws IOException {
    try (Stream<Path> tree = Files.walk(folder)) {
      for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(path);
      }
    } catch (NoSuchFileException | UncheckedIOException expected) {
      // The folder has been renamed, or another launcher is deleting it too.
    }
  }
}
