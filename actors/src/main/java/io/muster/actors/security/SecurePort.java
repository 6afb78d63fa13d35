package io.muster.actors.security;

import java.io.Closeable;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * A listening port that lets in only those who pass the {@link Handshake}. At most {@value
 * #MAX_HANDSHAKES} connections are in a handshake at once; the oldest is closed to make room, so
 * idle connections cannot lock a member out. Thread-safe.
 */
public final class SecurePort implements AutoCloseable {
  private static final int MAX_HANDSHAKES = 256;
  private static final int BACKLOG = 1024;

  private final ServerSocketChannel server;
  private final Set<SocketChannel> handshakes = new LinkedHashSet<>();
  private final List<Service> services = new CopyOnWriteArrayList<>();
  private volatile @Nullable Thread acceptor;
  private volatile @Nullable SSLException tlsFailure;

  private record Service(Handshake.Key key, Host host) {}

  /** Takes over an authenticated connection. */
  @FunctionalInterface
  public interface Host {
    /**
     * Runs on a thread of the connection's own, which it may keep. The channel blocks, and its
     * socket's streams time out. The implementation must close the channel, unless this method
     * throws.
     */
    void welcome(SocketChannel channel) throws IOException;
  }

  private SecurePort(ServerSocketChannel server) {
    this.server = server;
  }

  /** Binds a port. Connections queue until {@link #open}. */
  public static SecurePort bind(InetSocketAddress address) throws IOException {
    ServerSocketChannel server =
        address.getAddress() instanceof Inet4Address
            ? ServerSocketChannel.open(StandardProtocolFamily.INET)
            : ServerSocketChannel.open();
    try {
      server.setOption(StandardSocketOptions.SO_REUSEADDR, true);
      server.bind(address, BACKLOG);
      return new SecurePort(server);
    } catch (IOException | RuntimeException e) {
      server.close();
      throw e;
    }
  }

  public int port() {
    return server.socket().getLocalPort();
  }

  /** Starts to accept for one more purpose. A dialler's proof tells which it has come for. */
  public synchronized void open(Secret secret, String purpose, Host host) {
    services.add(new Service(new Handshake.Key(secret, purpose), host));
    if (acceptor == null) {
      acceptor = start("muster-port-" + purpose, this::accept);
    }
  }

  private void accept() {
    while (server.isOpen()) {
      try {
        SocketChannel channel = server.accept();
        if (enter(channel)) {
          start("muster-guest", () -> authenticate(channel));
        }
      } catch (IOException e) {
        // Closed, or out of descriptors for now.
        LockSupport.parkNanos(server.isOpen() ? 100_000_000 : 0);
      }
    }
  }

  private void authenticate(SocketChannel channel) {
    try {
      int chosen;
      try {
        chosen = Handshake.answer(channel.socket(), this::keys);
      } finally {
        leave(channel);
      }
      services.get(chosen).host().welcome(channel);
    } catch (SSLException e) {
      tlsFailure = e;
      closeQuietly(channel);
    } catch (IOException e) {
      closeQuietly(channel);
    } catch (RuntimeException e) {
      // Closing tells the dialler at once, which would otherwise wait for its deadline.
      closeQuietly(channel);
      throw e;
    }
  }

  /** Returns the latest failure of TLS with a caller who had proved that it knows the secret. */
  public Optional<SSLException> tlsFailure() {
    return Optional.ofNullable(tlsFailure);
  }

  private List<Handshake.Key> keys() {
    return services.stream().map(Service::key).toList();
  }

  private synchronized boolean enter(SocketChannel channel) {
    if (!server.isOpen()) {
      closeQuietly(channel);
      return false;
    }
    if (handshakes.size() == MAX_HANDSHAKES) {
      SocketChannel oldest = handshakes.iterator().next();
      handshakes.remove(oldest);
      closeQuietly(oldest);
    }
    return handshakes.add(channel);
  }

  private synchronized void leave(SocketChannel channel) {
    handshakes.remove(channel);
  }

  /** Frees the port, and drops the connections that no host has taken. */
  @Override
  public void close() {
    synchronized (this) {
      closeQuietly(server);
      handshakes.forEach(SecurePort::closeQuietly);
      handshakes.clear();
    }
    // The port stays bound until the thread that was accepting on it has woken.
    Thread accepting = acceptor;
    if (accepting != null) {
      joinUninterruptibly(accepting, System.nanoTime() + Handshake.DEADLINE.toNanos());
    }
  }

  private static void joinUninterruptibly(Thread thread, long deadlineNanos) {
    try {
      TimeUnit.NANOSECONDS.timedJoin(thread, deadlineNanos - System.nanoTime());
    } catch (InterruptedException e) {
      joinUninterruptibly(thread, deadlineNanos);
      Thread.currentThread().interrupt();
    }
  }

  /** Closes something that is being given up, where a failure to close changes nothing. */
  public static void closeQuietly(Closeable resource) {
    try {
      resource.close();
    } catch (IOException expected) {
      // The descriptor is released either way.
    }
  }

  private static Thread start(String name, Runnable body) {
    Thread thread = new Thread(body, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }
}
