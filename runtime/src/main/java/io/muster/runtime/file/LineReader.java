package io.muster.runtime.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.MusterException;
import io.muster.Op;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Reads one rank's lines of a UTF-8 file. The file's bytes are cut into equal shares, and a line
 * belongs to the rank whose share holds its first byte. So a rank passes over the end of the line
 * that began before its share, and reads beyond its share to finish its own last line. No other
 * character has the byte of a CR or an LF, so lines are found before anything is decoded.
 *
 * <p>The ranks open the file together. After that each reads by itself, as its stream is consumed.
 */
public final class LineReader extends Spliterators.AbstractSpliterator<String> {
  private static final int BUFFER_BYTES = 64 << 10;
  private static final int MAX_BUFFER_BYTES = Integer.MAX_VALUE - 8;

  /** Beyond its share a rank reads this much at first, and then twice as much each time. */
  private static final int MIN_READ_BYTES = 128;

  private static final byte[] BYTE_ORDER_MARK = "\uFEFF".getBytes(UTF_8);

  private final FileCall call;
  private final InputFile file;
  private final long fileBytes;
  private final long shareEnd;

  /** Holds the file's bytes from {@link #offset} on, up to {@link #limit}. */
  private byte[] buffer = {};

  private long offset;
  private int limit;

  /** Where the unread bytes begin in the buffer. */
  private int position;

  /** Whether those begin with the end of a line that belongs to an earlier rank. */
  private boolean inOthersLine;

  private LineReader(FileCall call, InputFile file, long textStart, long fileBytes) {
    super(Long.MAX_VALUE, ORDERED | NONNULL);
    this.call = call;
    this.file = file;
    this.fileBytes = fileBytes;
    long shareStart = textStart + startOf(call.rank(), fileBytes - textStart);
    shareEnd = textStart + startOf(call.rank() + 1, fileBytes - textStart);
    // Start one byte early. That byte belongs to an earlier rank's line, and shows whether the line
    // ends there.
    inOthersLine = shareStart > textStart;
    offset = inOthersLine ? shareStart - 1 : shareStart;
  }

  private long startOf(int rank, long bytes) {
    int ranks = call.communicator.size();
    return bytes / ranks * rank + Math.min(rank, bytes % ranks);
  }

  /** Collective. */
  public static Stream<String> open(FileCall call) {
    InputFile file = new InputFile(call);
    try {
      long[] bounds = call.obtain(() -> boundsOfText(file.open()));
      file.checkSame();
      long fileBytes = call.communicator.allReduce(bounds[1], Op.MIN);
      LineReader reader = new LineReader(call, file, bounds[0], fileBytes);
      return StreamSupport.stream(reader, false).onClose(file::close);
    } catch (RuntimeException | Error e) {
      file.close();
      throw e;
    }
  }

  /** Returns the offsets of the text's first byte and of its end. */
  private static long[] boundsOfText(FileChannel file) throws IOException {
    ByteBuffer head = ByteBuffer.allocate(BYTE_ORDER_MARK.length);
    while (head.hasRemaining() && file.read(head, head.position()) >= 0) {}
    long size = file.size();
    if (size < head.position()) {
      throw new IOException("the system does not tell its size; copy it to an ordinary file");
    } else if (head.getChar(0) == 0xfeff || head.getChar(0) == 0xfffe) {
      throw new IOException("it is in UTF-16; save it as UTF-8");
    }
    return new long[] {Arrays.equals(head.array(), BYTE_ORDER_MARK) ? head.capacity() : 0, size};
  }

  @Override
  public boolean tryAdvance(Consumer<? super String> action) {
    String line = null;
    try {
      line = nextLine();
    } catch (IOException e) {
      throw new MusterException(call.describe(e), e);
    } finally {
      if (line == null || offset + position >= shareEnd) {
        file.close();
      }
    }
    if (line != null) {
      action.accept(line);
    }
    return line != null;
  }

  private @Nullable String nextLine() throws IOException {
    while (inOthersLine && offset + position < shareEnd) {
      position = findLineEnd(position);
      if (position < limit) {
        passLineEnd();
        inOthersLine = false;
      } else if (offset + position < shareEnd) {
        readMore();
      }
    }
    if (offset + position >= shareEnd) {
      return null;
    }
    int length = findLineEnd(position) - position;
    while (position + length == limit && offset + limit < fileBytes) {
      readMore();
      length = findLineEnd(position + length) - position;
    }
    String line = decode(length);
    position += length;
    passLineEnd();
    return line;
  }

  /** Returns the index of the next CR or LF in the buffer, or else its limit. */
  private int findLineEnd(int from) {
    byte[] bytes = buffer;
    for (int i = from; i < limit; i++) {
      if (bytes[i] == '\n' || bytes[i] == '\r') {
        return i;
      }
    }
    return limit;
  }

  private void passLineEnd() throws IOException {
    if (position < limit && buffer[position++] == '\r') {
      if (position == limit && offset + limit < fileBytes) {
        readMore();
      }
      position += position < limit && buffer[position] == '\n' ? 1 : 0;
    }
  }

  private String decode(int length) throws IOException {
    String line = new String(buffer, position, length, UTF_8);
    // Bad bytes decode to U+FFFD, but a valid file may also hold that character.
    if (line.indexOf('\uFFFD') >= 0) {
      ByteBuffer bytes = ByteBuffer.wrap(buffer, position, length);
      if (UTF_8.newDecoder().decode(bytes, CharBuffer.allocate(length), true).isError()) {
        throw new IOException(
            "the byte 0x%s at offset %s is not valid UTF-8; save the file as UTF-8"
                .formatted(
                    HexFormat.of().toHexDigits(buffer[bytes.position()]),
                    offset + bytes.position()));
      }
    }
    return line;
  }

  /** Adds at least one byte to the unread ones, which may move to the start of the buffer. */
  private void readMore() throws IOException {
    if (!file.channel().isOpen()) {
      throw new IllegalStateException("the lines of " + call.file + " are closed");
    }
    long next = offset + limit;
    long wanted = Math.max(MIN_READ_BYTES, Math.abs(shareEnd - next));
    int count = (int) Math.min(Math.min(wanted, BUFFER_BYTES), fileBytes - next);
    if (count > buffer.length - limit) {
      makeRoom(count);
    }
    int read = file.channel().read(ByteBuffer.wrap(buffer, limit, count), next);
    if (read < 0) {
      throw new IOException("it ends too soon, after %s of %s bytes".formatted(next, fileBytes));
    }
    limit += read;
  }

  private void makeRoom(int count) throws IOException {
    int unread = limit - position;
    long needed = (long) unread + count;
    byte[] target = buffer;
    if (needed > MAX_BUFFER_BYTES) {
      throw new IOException(
          "the line at offset %s takes 2 GiB or more".formatted(offset + position));
    } else if (needed > buffer.length) {
      try {
        target = new byte[(int) Math.min(needed + unread, MAX_BUFFER_BYTES)];
      } catch (OutOfMemoryError e) {
        throw new IOException(
            "the line at offset %s has over %s bytes, and does not fit the heap"
                .formatted(offset + position, unread),
            e);
      }
    }
    System.arraycopy(buffer, position, target, 0, unread);
    buffer = target;
    offset += position;
    position = 0;
    limit = unread;
  }
}
