package io.muster.actors.checkpoint;

import com.esotericsoftware.kryo.io.Output;
import io.muster.runtime.checkpoint.Storage;
import io.muster.runtime.file.FolderEntries;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A folder of a POSIX file system. Other hosts change it too, so no call trusts what an NFS client
 * has cached about a name or a size.
 */
public record FileStorage(Path folder) implements Storage {
  static final FileAttribute<?> OWNER_ONLY =
      PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));

  /** Creates the folder and those above it that are missing, so that they survive a power loss. */
  void createFolder() throws IOException {
    Path absolute = fresh(folder).toAbsolutePath();
    Path parent = absolute.getParent();
    if (parent == null || Files.isDirectory(absolute)) {
      return;
    } else if (Files.isRegularFile(absolute)) {
      throw new IOException(absolute + " is a file, not a folder");
    }
    FileStorage above = new FileStorage(parent);
    above.createFolder();
    Files.createDirectories(
        absolute,
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    above.syncFolder();
  }

  @Override
  public List<String> list() throws IOException {
    try (Stream<Path> files = Files.list(fresh(folder))) {
      return files.map(file -> file.getFileName().toString()).toList();
    } catch (UncheckedIOException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  /**
   * Throws if it cannot tell. If the flag of a finished job were overlooked, the next job would
   * take that job's results.
   */
  @Override
  public boolean exists(String name) throws IOException {
    try {
      Files.readAttributes(file(name), BasicFileAttributes.class);
      return true;
    } catch (NoSuchFileException absent) {
      return false;
    }
  }

  @Override
  public Storage subfolder(String name) {
    return new FileStorage(folder.resolve(name));
  }

  @Override
  public long size(String name) throws IOException {
    // Only opening a file makes an NFS client ask the server for its size.
    try (FileChannel opened = FileChannel.open(file(name))) {
      return opened.size();
    }
  }

  @Override
  public InputStream read(String name) throws IOException {
    return Files.newInputStream(file(name));
  }

  @Override
  public Output create(String name) throws IOException {
    FileChannel file =
        FileChannel.open(
            file(name),
            Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
            OWNER_ONLY);
    return new FileOutput(file);
  }

  @Override
  public void rename(String from, String to) throws IOException {
    Files.move(file(from), folder.resolve(to), StandardCopyOption.ATOMIC_MOVE);
  }

  @Override
  public void delete(String name) throws IOException {
    Files.deleteIfExists(file(name));
  }

  @Override
  public void syncFolder() throws IOException {
    FolderEntries.sync(folder);
  }

  private Path file(String name) {
    return fresh(folder.resolve(name));
  }

  /** Returns the path, once this host has forgotten what it had cached about that name. */
  private static Path fresh(Path path) {
    FolderEntries.refreshFolderOf(path);
    return path;
  }
}
