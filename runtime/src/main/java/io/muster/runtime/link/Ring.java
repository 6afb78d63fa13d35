package io.muster.runtime.link;

import io.muster.runtime.data.FrameBuffer;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Frames from one writer to one reader through memory that may be shared between processes.
 *
 * <p>A frame starts on a cache line with a word that holds its length, and that word is written
 * last. So a small message costs the reader one cache miss, and a writer that dies in mid-frame has
 * published nothing. The reader stops at a zero word, which the writer puts after each frame before
 * it publishes the frame. A frame never wraps: it runs on into slack after the ring's end, and the
 * next starts at the beginning.
 */
public final class Ring {
  private static final VarHandle LONGS =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  public static final int LINE = 64;
  private static final int WORD = 8;

  /**
   * The offset of the first frame. Before it lies the reader's position, on two cache lines of its
   * own.
   */
  private static final int DATA = 2 * LINE;

  /** How many bytes {@link #clearAhead} zeroes, so that the next small frames need not. */
  private static final int CLEAR_AHEAD = 4 * LINE;

  private final FrameBuffer frames;
  private final ByteBuffer memory;
  private final int capacity;
  private final int maxFrameBytes;

  // The two ends may be threads of one JVM, so each end's positions have cache lines of their own.
  @SuppressWarnings({"UnusedVariable", "MultiVariableDeclaration"})
  private long a0, a1, a2, a3, a4, a5, a6, a7;

  private long tail;
  private long clearedTo;
  private long knownHead;

  @SuppressWarnings({"UnusedVariable", "MultiVariableDeclaration"})
  private long b0, b1, b2, b3, b4, b5, b6, b7;

  private long head;

  @SuppressWarnings({"UnusedVariable", "MultiVariableDeclaration"})
  private long c0, c1, c2, c3, c4, c5, c6, c7;

  /** Wraps zeroed memory of {@link #footprint} bytes; {@code capacity} is a power of two. */
  public Ring(ByteBuffer memory, int capacity, int maxFrameBytes) {
    this.frames = new FrameBuffer(memory);
    this.memory = frames.bytes();
    this.capacity = capacity;
    this.maxFrameBytes = maxFrameBytes;
  }

  public static int footprint(int capacity, int maxFrameBytes) {
    return DATA + capacity + slot(maxFrameBytes);
  }

  public FrameBuffer frames() {
    return frames;
  }

  public int claim(int bytes) {
    long end = after(tail, bytes) + LINE;
    if (end - knownHead > capacity) {
      knownHead = (long) LONGS.getAcquire(memory, 0);
      if (end - knownHead > capacity) {
        return Link.NO_ROOM;
      }
    }
    return offset(tail) + WORD;
  }

  public void commit(int bytes) {
    long next = after(tail, bytes);
    if (next >= clearedTo) {
      memory.putLong(offset(next), 0);
      clearedTo = next + LINE;
    }
    LONGS.setRelease(memory, offset(tail), (long) bytes);
    tail = next;
  }

  /**
   * Zeroes the length words of the next few cache lines. The writer calls this after publishing,
   * when the work delays no message.
   */
  public void clearAhead() {
    long limit = Math.min(tail + CLEAR_AHEAD, knownHead + capacity);
    for (; clearedTo < limit; clearedTo += LINE) {
      memory.putLong(offset(clearedTo), 0);
    }
  }

  /** Tells whether there is a frame to read. */
  public boolean hasFrame() {
    return (long) LONGS.getAcquire(memory, offset(head)) != 0;
  }

  /** Reads one frame, if there is one. */
  public boolean read(Link.Reader reader) {
    int at = offset(head);
    long bytes = (long) LONGS.getAcquire(memory, at);
    if (bytes == 0) {
      return false;
    }
    if (bytes < 0 || bytes > maxFrameBytes) {
      throw new IllegalStateException("a frame in a ring declares " + bytes + " bytes");
    }
    reader.onFrame(frames, at + WORD, (int) bytes);
    skip((int) bytes);
    return true;
  }

  /** Returns where the next frame starts in {@link #frames}. There must be one. */
  public int peek() {
    return offset(head) + WORD;
  }

  /** Frees the room of the next frame. */
  public void skip() {
    skip((int) memory.getLong(offset(head)));
  }

  private void skip(int bytes) {
    head = after(head, bytes);
    LONGS.setRelease(memory, 0, head);
  }

  private long after(long position, int bytes) {
    return Math.min(position + slot(bytes), (position | (capacity - 1)) + 1);
  }

  private int offset(long position) {
    return DATA + (int) (position & (capacity - 1));
  }

  private static int slot(int bytes) {
    return (bytes + WORD + LINE - 1) & -LINE;
  }
}
