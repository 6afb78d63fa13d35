package io.muster.runtime.file;

import io.muster.MismatchException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;

/**
 * Keeps a read from joining stretches of different files into one array. Ranks open different files
 * if their hosts do not share the folder, or if the file is replaced while they open it.
 *
 * <p>The ranks compare <em>stamps</em>, which hold a file's size, inode number and time of change.
 * If those differ, the files may still be equal copies, as of an input that was put on each host's
 * own disk. So the lowest rank with each stamp reads its whole file, and the checksums decide.
 */
final class SameFile {
  private static final int BUFFER_BYTES = 1 << 20;

  /** No file has this size. */
  private static final long UNKNOWN = -1;

  private SameFile() {}

  /** Local: returns the stamp of the file that has this name now. */
  static long[] stamp(Path file) throws IOException {
    boolean unix = file.getFileSystem().supportedFileAttributeViews().contains("unix");
    Map<String, Object> found =
        Files.readAttributes(
            file, unix ? "unix:size,ino,lastModifiedTime" : "size,lastModifiedTime");
    FileTime changed = (FileTime) found.getOrDefault("lastModifiedTime", FileTime.fromMillis(0));
    return new long[] {
      (Long) found.getOrDefault("size", UNKNOWN),
      (Long) found.getOrDefault("ino", 0L),
      changed.to(TimeUnit.NANOSECONDS)
    };
  }

  /**
   * Collective: throws unless all ranks have opened files with the same bytes.
   *
   * @param before the stamp from before this rank opened the file
   */
  static void check(FileCall call, FileChannel file, long[] before) {
    // If the file changed while it was being opened, this rank may hold the old one or the new one.
    // It then takes a stamp that no other rank has, so that its checksum decides.
    long[] own = stillHas(call.file, before) ? before : new long[] {UNKNOWN, call.rank(), 0};
    long[][] stamps = call.allGather(own);
    if (Arrays.stream(stamps).allMatch(stamp -> Arrays.equals(stamp, own))) {
      return;
    }
    boolean first = IntStream.range(0, call.rank()).noneMatch(r -> Arrays.equals(stamps[r], own));
    long[] content = call.obtain(() -> first ? sizeAndChecksum(file) : new long[2]);
    long[] ofRankZero = call.allGather(content)[0];
    call.together(
        () -> {
          if (first && !Arrays.equals(content, ofRankZero)) {
            throw new MismatchException("it is not the file that rank 0 sees");
          }
        });
  }

  private static boolean stillHas(Path file, long[] stamp) {
    try {
      return Arrays.equals(stamp(file), stamp);
    } catch (IOException gone) {
      return false;
    }
  }

  private static long[] sizeAndChecksum(FileChannel file) throws IOException {
    CRC32C checksum = new CRC32C();
    ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES);
    long size = 0;
    while (file.read(buffer.clear(), size) >= 0) {
      size += buffer.position();
      checksum.update(buffer.flip());
    }
    return new long[] {size, checksum.getValue()};
  }
}
