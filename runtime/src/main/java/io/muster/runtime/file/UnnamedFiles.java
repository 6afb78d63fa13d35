package io.muster.runtime.file;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.muster.runtime.window.MemoryFiles;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/**
 * Shared memory on Linux that no kill can leave behind. A file loses its name in the call that
 * opens it, while it is still empty, so the kernel frees it with the last process that uses it.
 * Another process opens it through the creator's descriptor in {@code /proc}, which only the same
 * user may do.
 */
public final class UnnamedFiles implements MemoryFiles {
  private static final String PREFIX = "muster-window-";
  private static final Path PROC = Path.of("/proc");

  /** The links need room too, so a quarter of the file system stays free, up to this much. */
  private static final long RESERVE_BYTES = 256 << 20;

  private static final int ZEROS_BYTES = 64 << 10;

  /** This process's number in {@code /proc}, or 0 where there is none. */
  public static final int OWN_PID = ownPid();

  private final String dir;

  public UnnamedFiles(String dir) {
    this.dir = dir;
  }

  private static int ownPid() {
    try {
      return Integer.parseInt(Files.readSymbolicLink(PROC.resolve("self")).toString());
    } catch (IOException | UnsupportedOperationException | NumberFormatException notLinux) {
      return 0;
    }
  }

  /** Tells whether another process that once shared memory with this one is certainly over. */
  public static boolean hasEnded(int pid) {
    return pid != OWN_PID && Files.notExists(PROC.resolve(Integer.toString(pid)));
  }

  @Override
  public Created create(long id, int bytes) throws IOException {
    File folder = new File(dir);
    long reserve = Math.min(RESERVE_BYTES, folder.getTotalSpace() / 4);
    if (OWN_PID == 0) {
      throw new IOException("this system has no /proc");
    } else if (folder.getUsableSpace() - reserve < bytes) {
      throw new IOException(dir + " is missing or has too little room");
    }
    // An interrupt would close the channel.
    boolean interrupted = Thread.interrupted();
    try {
      FileChannel file =
          FileChannel.open(
              Path.of(dir, nameOf(id)),
              Set.of(CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE),
              PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
      try {
        Address address = new Address(id, OWN_PID, descriptorOf(id));
        return new Created(address, fillAndMap(file, bytes), file);
      } catch (IOException | RuntimeException e) {
        file.close();
        throw e;
      }
    } catch (UnsupportedOperationException | DirectoryIteratorException e) {
      throw new IOException(e.toString(), e);
    } finally {
      restore(interrupted);
    }
  }

  /** Writes every page first, so that a full file system fails here and not later by SIGBUS. */
  private static ByteBuffer fillAndMap(FileChannel file, int bytes) throws IOException {
    ByteBuffer zeros = ByteBuffer.allocate(Math.min(bytes, ZEROS_BYTES));
    for (int left = bytes; left > 0; ) {
      left -= file.write(zeros.clear().limit(Math.min(left, zeros.capacity())));
    }
    return file.map(FileChannel.MapMode.READ_WRITE, 0, bytes);
  }

  private static int descriptorOf(long id) throws IOException {
    try (DirectoryStream<Path> links = Files.newDirectoryStream(PROC.resolve("self/fd"))) {
      for (Path link : links) {
        if (leadsTo(link, id)) {
          return Integer.parseInt(link.getFileName().toString());
        }
      }
    }
    throw new IOException("/proc does not show this process's files");
  }

  private static boolean leadsTo(Path link, long id) {
    try {
      return Files.readSymbolicLink(link).toString().endsWith("/" + nameOf(id) + " (deleted)");
    } catch (IOException closedOrForeign) {
      return false;
    }
  }

  /**
   * The creator may have closed the descriptor and opened something else under its number, even
   * between two steps here. So nothing is mapped until the open file is seen to begin with the id.
   */
  @Override
  public ByteBuffer open(Address address) throws IOException {
    Path link = PROC.resolve(address.pid() + "/fd/" + address.descriptor());
    if (!leadsTo(link, address.id())) {
      throw new IOException(link + " is out of reach");
    }
    boolean interrupted = Thread.interrupted();
    try (FileChannel file = FileChannel.open(link, READ, WRITE)) {
      ByteBuffer id = ByteBuffer.allocate(Long.BYTES).order(ByteOrder.nativeOrder());
      if (file.read(id, 0) != Long.BYTES || id.getLong(0) != address.id()) {
        throw new IOException(link + " is another file by now");
      }
      return file.map(FileChannel.MapMode.READ_WRITE, 0, file.size());
    } finally {
      restore(interrupted);
    }
  }

  private static void restore(boolean interrupted) {
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /**
   * Deleting a live process's file does no harm, since that process is about to delete the name
   * itself.
   */
  @Override
  public void sweep() {
    String[] names = new File(dir).list((folder, name) -> name.startsWith(PREFIX));
    for (int i = 0; names != null && i < names.length; i++) {
      boolean unused = new File(dir, names[i]).delete();
    }
  }

  private static String nameOf(long id) {
    return PREFIX + Long.toHexString(id);
  }
}
