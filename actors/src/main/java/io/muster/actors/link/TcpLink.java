package io.muster.actors.link;

import io.muster.runtime.link.StreamLink;
import java.nio.ByteBuffer;
import org.agrona.BufferUtil;

/** Frames over a non-blocking socket that the waiting thread polls. */
final class TcpLink extends StreamLink implements DirectLink {
  private static final int WINDOW_BYTES = 2 << 20;
  private static final int INBOUND_BYTES = 384 << 10;

  private final LinkSocket linkSocket;
  private final ByteBuffer outbound;
  private final ByteBuffer inbound;

  TcpLink(LinkSocket linkSocket) {
    this(
        linkSocket,
        ByteBuffer.allocateDirect(WINDOW_BYTES),
        ByteBuffer.allocateDirect(INBOUND_BYTES));
  }

  private TcpLink(LinkSocket linkSocket, ByteBuffer outbound, ByteBuffer inbound) {
    super(outbound, inbound);
    this.linkSocket = linkSocket;
    this.outbound = outbound;
    this.inbound = inbound;
  }

  @Override
  protected void fill(ByteBuffer buffer) {
    linkSocket.read(buffer);
  }

  @Override
  protected boolean push() {
    boolean any = false;
    while (window.unwrittenBytes() > 0) {
      ByteBuffer bytes = window.unwritten();
      int written = linkSocket.write(bytes);
      window.wrote(written);
      any |= written > 0;
      if (bytes.hasRemaining()) {
        linkSocket.onBacklog();
        break;
      }
    }
    return any;
  }

  @Override
  public void resume(long peerReceived) {
    window.acknowledge(peerReceived);
    window.rewind();
  }

  @Override
  public void arm() {
    linkSocket.wantRoom(window.unwrittenBytes() > 0);
  }

  @Override
  public void onReady() {}

  @Override
  public void free() {
    BufferUtil.free(outbound);
    BufferUtil.free(inbound);
  }
}
