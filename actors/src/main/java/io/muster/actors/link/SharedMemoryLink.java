package io.muster.actors.link;

import io.muster.runtime.data.FrameBuffer;
import io.muster.runtime.link.Ring;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.agrona.BufferUtil;

/**
 * A {@link Ring} each way in memory that two JVMs have mapped. The socket carries only a
 * <em>doorbell</em>: a byte that wakes a sleeping receiver.
 *
 * <p>A JVM that is about to sleep sets its flag, fences, and polls again. A sender publishes a
 * frame, fences, and reads the flag. At least one of the two sees the other's write, so no wake-up
 * is lost. While the receiver polls, a send makes no system call.
 */
final class SharedMemoryLink implements DirectLink {
  private static final VarHandle INTS =
      MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());

  private static final int SMALL_CAPACITY = 256 << 10;

  /**
   * A ring of this size carries large messages about twice as fast. Only a host with few JVMs uses
   * it, since the number of links grows with the square of the JVMs.
   */
  private static final int LARGE_CAPACITY = 1 << 20;

  private static final int MAX_JVMS_FOR_LARGE = 5;

  /** Small enough that the receiver copies one frame out while the sender copies the next in. */
  private static final int FRAME_BYTES = 16 << 10;

  private static final int FLAG_BYTES = 128;

  private final LinkSocket linkSocket;
  private final ByteBuffer memory;
  private final ByteBuffer bell = ByteBuffer.allocateDirect(64);
  private final Ring out;
  private final Ring in;
  private final int ownFlag;
  private final int peerFlag;

  SharedMemoryLink(LinkSocket linkSocket, ByteBuffer memory, boolean creator) {
    this.linkSocket = linkSocket;
    this.memory = memory;
    int half = memory.capacity() / 2;
    int capacity = Integer.highestOneBit(half);
    this.ownFlag = creator ? 0 : half;
    this.peerFlag = half - ownFlag;
    this.in =
        new Ring(memory.slice(ownFlag + FLAG_BYTES, half - FLAG_BYTES), capacity, FRAME_BYTES);
    this.out =
        new Ring(memory.slice(peerFlag + FLAG_BYTES, half - FLAG_BYTES), capacity, FRAME_BYTES);
  }

  /** Returns how much memory a new link takes, on a machine with so many of the job's JVMs. */
  static int bytesAmong(int jvms) {
    return bytesFor(jvms <= MAX_JVMS_FOR_LARGE ? LARGE_CAPACITY : SMALL_CAPACITY);
  }

  static boolean fits(long bytes) {
    return bytes == bytesFor(SMALL_CAPACITY) || bytes == bytesFor(LARGE_CAPACITY);
  }

  private static int bytesFor(int capacity) {
    return 2 * (FLAG_BYTES + Ring.footprint(capacity, FRAME_BYTES));
  }

  @Override
  public int maxFrameBytes() {
    return FRAME_BYTES;
  }

  @Override
  public FrameBuffer outbound() {
    return out.frames();
  }

  @Override
  public int claim(int bytes) {
    return out.claim(bytes);
  }

  @Override
  public void commit(int bytes) {
    out.commit(bytes);
  }

  @Override
  public void flush() {
    // Prefetches the peer's next frame, while the fence waits for the frame that was just written.
    in.hasFrame();
    VarHandle.fullFence();
    if ((int) INTS.getVolatile(memory, peerFlag) != 0
        && (int) INTS.getAndSet(memory, peerFlag, 0) != 0) {
      linkSocket.write(bell.clear().limit(1));
    }
    out.clearAhead();
  }

  @Override
  public boolean poll(Reader reader) {
    return in.read(reader);
  }

  @Override
  public void arm() {
    INTS.setVolatile(memory, ownFlag, 1);
    VarHandle.fullFence();
  }

  @Override
  public boolean disarm() {
    INTS.setVolatile(memory, ownFlag, 0);
    return true;
  }

  @Override
  public void onReady() {
    linkSocket.read(bell.clear());
  }

  @Override
  public long received() {
    return 0;
  }

  @Override
  public void resume(long peerReceived) {}

  @Override
  public void free() {
    BufferUtil.free(memory);
    BufferUtil.free(bell);
  }
}
