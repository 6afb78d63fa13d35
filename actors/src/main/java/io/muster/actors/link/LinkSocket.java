package io.muster.actors.link;

import io.muster.actors.progress.ProgressThread;
import io.muster.actors.security.SecurePort;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import org.jspecify.annotations.Nullable;

/**
 * The socket under a direct link, which may break and be replaced. While there is none, nothing is
 * read or written. Guarded by the runtime's lock.
 */
final class LinkSocket {
  private final ProgressThread progress;
  private final Runnable onBreak;
  private @Nullable LinkChannel channel;
  private @Nullable SelectionKey key;

  LinkSocket(ProgressThread progress, Runnable onBreak) {
    this.progress = progress;
    this.onBreak = onBreak;
  }

  void connect(LinkChannel connected, ProgressThread.Sleeper sleeper) throws IOException {
    disconnect();
    connected.socket.configureBlocking(false);
    key = connected.socket.register(progress.selector(), SelectionKey.OP_READ, sleeper);
    channel = connected;
    progress.wake();
  }

  void disconnect() {
    if (channel != null) {
      SecurePort.closeQuietly(channel);
      channel = null;
      key = null;
      // The descriptor is freed only when the selector next runs.
      progress.wake();
    }
  }

  boolean isConnected() {
    return channel != null;
  }

  void read(ByteBuffer into) {
    try {
      if (channel != null && channel.read(into) < 0) {
        fail();
      }
    } catch (IOException e) {
      fail();
    }
  }

  /**
   * Returns the number of bytes written. A write ignores a broken socket, so that reads can still
   * deliver what arrived before the break. A read then reports the break.
   */
  int write(ByteBuffer from) {
    try {
      return channel == null ? 0 : channel.write(from);
    } catch (IOException e) {
      return 0;
    }
  }

  /** Makes a sleeping progress thread wake for room to write, too. */
  void wantRoom(boolean wanted) {
    if (key != null && key.isValid()) {
      key.interestOps(SelectionKey.OP_READ | (wanted ? SelectionKey.OP_WRITE : 0));
    }
  }

  void onBacklog() {
    progress.notice();
  }

  private void fail() {
    disconnect();
    onBreak.run();
  }
}
