package io.muster.test.messages;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Stands before loopback ports, and resets a connection once it has carried so many bytes. */
final class ResettingProxy implements AutoCloseable {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final int bytesBeforeReset;
  private final int maxResets;
  private final List<Closeable> sockets = new CopyOnWriteArrayList<>();
  private int resets;

  ResettingProxy(int bytesBeforeReset, int maxResets) {
    this.bytesBeforeReset = bytesBeforeReset;
    this.maxResets = maxResets;
  }

  /** Returns a port that leads to the given one. */
  int before(int port) {
    try {
      ServerSocket server = new ServerSocket(0, 50, LOOPBACK);
      sockets.add(server);
      Threads.start(() -> serve(server, port));
      return server.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  synchronized int resets() {
    return resets;
  }

  private void serve(ServerSocket server, int port) {
    while (!server.isClosed()) {
      Socket near = null;
      try {
        near = server.accept();
        sockets.add(near);
        join(near, new Socket(LOOPBACK, port));
      } catch (IOException e) {
        close(near);
      }
    }
  }

  private void join(Socket near, Socket far) throws IOException {
    sockets.add(far);
    near.setTcpNoDelay(true);
    far.setTcpNoDelay(true);
    Threads.start(() -> pump(near, far));
    Threads.start(() -> pump(far, near));
  }

  private void pump(Socket from, Socket to) {
    byte[] buffer = new byte[10_007];
    try (from;
        to) {
      long carried = 0;
      for (int count; (count = from.getInputStream().read(buffer)) > 0; ) {
        carried += count;
        // What was just read is lost, so the sender has written bytes that never arrive.
        if (carried > bytesBeforeReset && reset(from, to)) {
          return;
        }
        to.getOutputStream().write(buffer, 0, count);
      }
    } catch (IOException expected) {
      // The other direction, or one of the ends, has closed the connection.
    }
  }

  private synchronized boolean reset(Socket one, Socket other) throws IOException {
    if (resets == maxResets) {
      return false;
    }
    one.setSoLinger(true, 0);
    other.setSoLinger(true, 0);
    one.close();
    other.close();
    resets++;
    return true;
  }

  private static void close(Closeable socket) {
    try {
      if (socket != null) {
        socket.close();
      }
    } catch (IOException expected) {
      // Nothing more is needed of it.
    }
  }

  @Override
  public void close() {
    sockets.forEach(ResettingProxy::close);
  }
}
