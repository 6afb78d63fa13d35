package io.muster.bootstrap.control;

import io.muster.actors.security.Encryption;
import io.muster.actors.security.Handshake;
import io.muster.actors.security.Secret;
import io.muster.actors.security.SecurePort;
import io.muster.runtime.settings.Settings;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * An authenticated connection that carries control messages, in order. The code calls one a
 * <em>line</em>. One thread receives; any may send. Sending never blocks, and a peer that falls
 * {@value #MAX_QUEUED_BYTES} bytes behind is cut off.
 */
public final class ControlConnection implements AutoCloseable {
  /** A time limit that never passes. */
  public static final Duration FOREVER = Duration.ZERO;

  private static final int MAX_QUEUED_BYTES = 64 << 20;

  private final SocketChannel channel;
  private final InetAddress localAddress;
  private final InputStream in;
  private final OutputStream out;

  /** A frame stays at the head until it has been written. */
  private final Queue<byte[]> outbox = new ArrayDeque<>();

  private long queuedBytes;
  private boolean writable = true;

  private ControlConnection(SocketChannel channel, Socket streams) throws IOException {
    this.channel = channel;
    localAddress = channel.socket().getLocalAddress();
    in = new BufferedInputStream(streams.getInputStream());
    out = streams.getOutputStream();
  }

  /** Takes over a channel that has passed the handshake. */
  public static ControlConnection over(SocketChannel channel) throws IOException {
    return over(channel, channel.socket());
  }

  /** Connects to a port on which {@link #serve} has been called. */
  public static ControlConnection dial(
      InetSocketAddress address, Secret secret, String purpose, boolean encrypted)
      throws IOException {
    if (!encrypted) {
      return over(Handshake.dial(address, secret, purpose));
    }
    SocketChannel channel = Handshake.dial(address, secret, Handshake.underTls(purpose));
    try {
      return over(channel, secret.tls().encrypt(channel.socket(), true));
    } catch (IOException e) {
      SecurePort.closeQuietly(channel);
      throw e;
    }
  }

  /** The same, under TLS if {@code muster.encrypt} covers an unknown peer at that address. */
  public static ControlConnection dial(
      InetSocketAddress address, Secret secret, String purpose, Settings settings)
      throws IOException {
    return dial(
        address, secret, purpose, Encryption.coversUnknownPeer(settings, address.getAddress()));
  }

  /** Has a port take connections for a purpose, plain or encrypted as each dialler chooses. */
  public static void serve(SecurePort port, Secret secret, String purpose, Server server) {
    // Holding the port's monitor keeps it from taking a connection until it knows both purposes.
    synchronized (port) {
      port.open(secret, purpose, channel -> serve(over(channel), server));
      port.open(
          secret,
          Handshake.underTls(purpose),
          channel -> serve(over(channel, secret.tls().encrypt(channel.socket(), false)), server));
    }
  }

  private static void serve(ControlConnection line, Server server) throws IOException {
    try (line) {
      server.serve(line);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Serves one connection on a thread of its own. It is closed afterwards. */
  @FunctionalInterface
  public interface Server {
    void serve(ControlConnection line) throws IOException, InterruptedException;
  }

  private static ControlConnection over(SocketChannel channel, Socket streams) throws IOException {
    ControlConnection line = new ControlConnection(channel, streams);
    DaemonThreads.start("control-writer", line::writeAll);
    return line;
  }

  /** Returns the address of this end. */
  public InetAddress localAddress() {
    return localAddress;
  }

  /**
   * Waits for the next message.
   *
   * @param family a sealed interface of records
   * @throws java.net.SocketTimeoutException if nothing arrives within {@code limit}
   * @throws java.io.EOFException if the peer has closed
   */
  public <T> T receive(Class<T> family, Duration limit) throws IOException {
    limitReads(limit);
    return Frames.decode(in, family);
  }

  /** Waits for the next message until that {@link System#nanoTime}, or takes one that is there. */
  public <T> T receiveBy(Class<T> family, long deadlineNanos) throws IOException {
    Duration limit =
        Duration.ofMillis(Math.max(1, (deadlineNanos - System.nanoTime()) / 1_000_000));
    limitReads(limit);
    in.mark(1);
    try {
      if (in.read() >= 0) {
        in.reset();
      }
    } catch (SocketTimeoutException e) {
      // A garbage collection or a debugger may have paused this thread after it last looked at the
      // socket. A message that came meanwhile is not late.
      if (in.available() == 0) {
        throw e;
      }
    }
    return Frames.decode(in, family);
  }

  private void limitReads(Duration limit) throws IOException {
    channel.socket().setSoTimeout((int) Math.min(limit.toMillis(), Integer.MAX_VALUE));
  }

  /** Queues a message. A broken line drops it: the receiving thread finds out, and acts. */
  public void send(Object message) {
    try {
      enqueue(Frames.encode(message));
    } catch (IOException e) {
      close();
    }
  }

  private synchronized void enqueue(byte[] frame) throws IOException {
    if (queuedBytes + frame.length > MAX_QUEUED_BYTES) {
      throw new IOException("the peer does not read");
    }
    if (writable) {
      outbox.add(frame);
      queuedBytes += frame.length;
      notifyAll();
    }
  }

  /** Waits until all that was sent has been written, the line breaks, or the limit passes. */
  public synchronized void flush(Duration limit) {
    long deadline = System.nanoTime() + limit.toNanos();
    try {
      while (!outbox.isEmpty() && deadline - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void writeAll() {
    try {
      for (byte[] frame = next(); frame != null; frame = next()) {
        out.write(frame);
        written(frame);
      }
    } catch (IOException | InterruptedException e) {
      // The channel stays open, since the peer's last messages may still be unread.
      stopWriting();
    }
  }

  private synchronized byte @Nullable [] next() throws InterruptedException {
    while (writable && outbox.isEmpty()) {
      wait();
    }
    return outbox.peek();
  }

  private synchronized void written(byte[] frame) {
    outbox.poll();
    queuedBytes -= frame.length;
    notifyAll();
  }

  private synchronized void stopWriting() {
    writable = false;
    outbox.clear();
    notifyAll();
  }

  /** Closes at once, dropping what has not been written. */
  @Override
  public void close() {
    stopWriting();
    SecurePort.closeQuietly(channel);
  }
}
