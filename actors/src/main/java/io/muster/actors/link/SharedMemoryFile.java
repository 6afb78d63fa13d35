package io.muster.actors.link;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.muster.runtime.file.UnnamedFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/** The file behind a shared-memory link. It has a name only until both JVMs have mapped it. */
public final class SharedMemoryFile {
  private SharedMemoryFile() {}

  static Path path(Path dir, String jobId, int creator, int other) {
    return dir.resolve(prefix(jobId) + creator + "-" + other);
  }

  /** Writes every page first: a full file system then fails here, and not later with SIGBUS. */
  static ByteBuffer create(Path path, int bytes) throws IOException {
    try (FileChannel file =
        FileChannel.open(
            path,
            Set.of(CREATE_NEW, READ, WRITE),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")))) {
      ByteBuffer zeros = ByteBuffer.allocate(64 << 10);
      for (int left = bytes; left > 0; ) {
        left -= file.write(zeros.clear().limit(Math.min(left, zeros.capacity())));
      }
      return file.map(FileChannel.MapMode.READ_WRITE, 0, bytes);
    } catch (IOException | UnsupportedOperationException e) {
      delete(path);
      throw new IOException(e.toString(), e);
    }
  }

  static ByteBuffer open(Path path) throws IOException {
    try (FileChannel file = FileChannel.open(path, READ, WRITE, LinkOption.NOFOLLOW_LINKS)) {
      if (!SharedMemoryLink.fits(file.size())) {
        throw new IOException(path + " is not of a link's size");
      }
      return file.map(FileChannel.MapMode.READ_WRITE, 0, file.size());
    } finally {
      delete(path);
    }
  }

  static void delete(Path path) {
    try {
      Files.deleteIfExists(path);
    } catch (IOException expected) {
      // The directory is missing or another user's, so nothing of this job is in it.
    }
  }

  /** Deletes what JVMs of a job left by dying while they opened a link or a window's memory. */
  public static void sweep(Path dir, String jobId) {
    new UnnamedFiles(dir.toString()).sweep();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(dir, prefix(jobId) + "*")) {
      files.forEach(SharedMemoryFile::delete);
    } catch (IOException expected) {
      // The directory is missing or another user's, so nothing of this job is in it.
    }
  }

  private static String prefix(String jobId) {
    return "muster-" + jobId + "-";
  }
}
