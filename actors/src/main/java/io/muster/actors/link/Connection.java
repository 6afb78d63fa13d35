package io.muster.actors.link;

import io.muster.actors.progress.ProgressEngine;
import io.muster.actors.security.SecurePort;
import io.muster.actors.spec.Contact;
import io.muster.actors.spec.LauncherPort;
import io.muster.actors.system.ActorSystems;
import io.muster.runtime.settings.Setting;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import javax.net.ssl.SSLException;
import org.agrona.BufferUtil;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the direct link to one JVM connected, from its first use until that JVM is declared gone.
 *
 * <p>Of the two JVMs, only the one with the higher index opens the link's socket, one attempt at a
 * time. So there are never two rival sockets. The lower JVM dials only to ask the higher to
 * connect. When a socket is replaced, each end drops the old socket and then says how many bytes it
 * has received, and the other end resumes from there.
 *
 * <p>The fields are guarded by the JVM's lock. Blocking I/O runs without that lock, on short-lived
 * threads.
 */
final class Connection {
  private static final long MAX_RETRY_MILLIS = 500;

  /**
   * Failed dials are reported to the launcher only after this long. The news of a peer's death
   * comes sooner, so most deaths cause no such report.
   */
  private static final Duration BRIEF_FAILURE = Duration.ofMillis(500);

  private final DirectNetwork network;
  private final ProgressEngine driver;
  private final int peer;
  private final LinkSocket linkSocket;
  private @Nullable DirectLink link;
  private @Nullable Thread connector;
  private int epoch;
  private boolean closed;

  /** Why the latest dial failed, or null if a socket has been connected since. */
  private @Nullable String failure;

  /**
   * The shared memory that the higher JVM offers. It is kept from one attempt to the next, since
   * the lower JVM may have mapped it already.
   */
  private @Nullable ByteBuffer offered;

  /** One part of a connection's opening, under the lock. */
  private interface IoAction<T> {
    T take() throws IOException;
  }

  Connection(DirectNetwork network, int peer) {
    this.network = network;
    this.driver = network.driver;
    this.peer = peer;
    this.linkSocket = new LinkSocket(driver.progress(), () -> network.listener.onBroken(peer));
  }

  /** Sees to it that there is a socket, or a thread that is getting one. */
  void keepConnected() {
    Contact contact = network.contact(peer);
    if (!closed && connector == null && !linkSocket.isConnected() && contact != null) {
      connector = new Thread(() -> keepTrying(contact), "muster-dial-" + peer);
      connector.setDaemon(true);
      connector.start();
    }
  }

  private void keepTrying(Contact contact) {
    long start = System.nanoTime();
    long silenceNanos = network.settings.duration(Setting.SILENCE_TIMEOUT).toNanos();
    boolean warned = false;
    try {
      for (long retryMillis = 5;
          isWanted();
          retryMillis = Math.min(2 * retryMillis, MAX_RETRY_MILLIS)) {
        long failedNanos = System.nanoTime() - start;
        try {
          attempt(contact);
        } catch (IOException e) {
          String why = describe(contact, e);
          driver.locked(() -> failure = why);
          long failingNanos = System.nanoTime() - start;
          LauncherPort launcher = network.launcher;
          // The cluster cannot take a report of silence back. So without a launcher, only an
          // attempt that began after the timeout counts, not one during which this JVM was paused.
          boolean overdue = (launcher == null ? failedNanos : failingNanos) > silenceNanos;
          // A failed dial may only mean that the peer has died. An error of TLS never does.
          if (!warned && (e instanceof SSLException || (overdue && launcher == null))) {
            warned = true;
            network.warn(why);
          } else if (!warned && launcher != null && failingNanos > BRIEF_FAILURE.toNanos()) {
            launcher.dialFailed(why);
          }
          if (overdue || e instanceof ConnectException) {
            network.listener.onUnreachable(peer, overdue);
          }
          Thread.sleep(retryMillis);
        }
      }
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    } catch (RuntimeException | Error e) {
      driver.fail(e);
    } finally {
      if (link == null && network.self().jvm() > peer) {
        SharedMemoryFile.delete(network.fileOf(network.self().jvm(), peer));
      }
    }
  }

  private String describe(Contact contact, IOException cause) {
    return "JVM %s on %s cannot connect to JVM %s on %s at %s:%s (%s)"
        .formatted(
            network.self().jvm(),
            network.self().host(),
            peer,
            contact.host(),
            ActorSystems.bracketed(contact.address()),
            contact.linkPort(),
            cause);
  }

  private boolean isWanted() {
    driver.lock();
    try {
      boolean wanted = !closed && !linkSocket.isConnected();
      connector = wanted ? connector : null;
      return wanted;
    } finally {
      driver.unlock();
    }
  }

  private void attempt(Contact contact) throws IOException, InterruptedException {
    int self = network.self().jvm();
    InetSocketAddress address = new InetSocketAddress(contact.address(), contact.linkPort());
    if (address.isUnresolved()) {
      throw new IOException("cannot resolve " + contact.address());
    }
    LinkChannel channel = network.connect(contact, address);
    if (self < peer) {
      try (channel) {
        // If a socket has been connected meanwhile, the epoch -1 makes the peer ignore the request.
        locked(
                () ->
                    new ConnectionHeader(
                        self, peer, linkSocket.isConnected() ? -1 : epoch, 0, false))
            .write(channel);
        // The peer confirms with one byte, or closes if it has given this JVM up.
        channel.readExactly(1);
      }
      for (long waited = 0;
          waited < MAX_RETRY_MILLIS && !locked(linkSocket::isConnected);
          waited += 10) {
        Thread.sleep(10);
      }
      return;
    }
    try {
      connect(channel, contact, self);
    } catch (IOException e) {
      SecurePort.closeQuietly(channel);
      throw e;
    }
  }

  private void connect(LinkChannel channel, Contact contact, int self) throws IOException {
    if (locked(() -> epoch == 0) && network.sharesMemoryWith(contact)) {
      int bytes = SharedMemoryLink.bytesAmong(locked(network::jvmsOnThisMachine));
      try {
        offered = SharedMemoryFile.create(network.fileOf(self, peer), bytes);
      } catch (IOException e) {
        network.warnOfFallback();
      }
    }
    locked(() -> new ConnectionHeader(self, peer, ++epoch, received(), offered != null))
        .write(channel);
    ConnectionHeader reply = ConnectionHeader.read(channel);
    if (offered != null && !reply.shared()) {
      BufferUtil.free(offered);
      SharedMemoryFile.delete(network.fileOf(self, peer));
      offered = null;
    }
    locked(() -> plugIn(channel, offered, true, reply.received()));
  }

  /** Takes a socket that the peer has dialled. Call it without the lock. */
  void answer(LinkChannel channel, ConnectionHeader connectionHeader) throws IOException {
    if (connectionHeader.from() < connectionHeader.to()) {
      try (channel) {
        driver.locked(() -> onDialRequest(connectionHeader.epoch()));
        channel.write(ByteBuffer.allocate(1));
      }
      return;
    }
    // Hold the lock from the reply until the socket is in use, so no newer attempt comes in
    // between.
    locked(
        () -> {
          if (connectionHeader.epoch() <= epoch) {
            throw new IOException("a newer connection has come first");
          }
          epoch = connectionHeader.epoch();
          linkSocket.disconnect();
          ByteBuffer memory = link == null && connectionHeader.shared() ? map() : null;
          ensureLink(memory, false);
          try {
            new ConnectionHeader(
                    connectionHeader.to(),
                    peer,
                    epoch,
                    received(),
                    link instanceof SharedMemoryLink)
                .write(channel);
            return plugIn(channel, memory, false, connectionHeader.received());
          } finally {
            keepConnected();
          }
        });
  }

  /**
   * Handles the lower JVM's request to connect. A request that is older than the present socket is
   * stale. Any other request shows that the socket has broken at the peer's end.
   */
  private void onDialRequest(int requesterEpoch) {
    if (requesterEpoch >= epoch && connector == null) {
      linkSocket.disconnect();
    }
    keepConnected();
  }

  private @Nullable ByteBuffer map() {
    try {
      return SharedMemoryFile.open(network.fileOf(peer, network.self().jvm()));
    } catch (IOException e) {
      network.warnOfFallback();
      return null;
    }
  }

  private DirectLink ensureLink(@Nullable ByteBuffer memory, boolean creator) {
    if (link == null) {
      link =
          memory == null
              ? new TcpLink(linkSocket)
              : new SharedMemoryLink(linkSocket, memory, creator);
      driver.engine().transport().attach(peer, link);
    }
    return link;
  }

  private boolean plugIn(
      LinkChannel channel, @Nullable ByteBuffer memory, boolean creator, long peerReceived)
      throws IOException {
    DirectLink plugged = ensureLink(memory, creator);
    plugged.resume(peerReceived);
    linkSocket.connect(channel, plugged);
    failure = null;
    return true;
  }

  private long received() {
    return link == null ? 0 : link.received();
  }

  /**
   * Tells whether the peer may still be reading. A peer that has read this JVM's goodbye, or has
   * gone, closes its socket and refuses a new one.
   */
  boolean isDelivering() {
    return linkSocket.isConnected() || failure == null;
  }

  @Nullable String failure() {
    return failure;
  }

  void close(boolean freeMemory) {
    closed = true;
    linkSocket.disconnect();
    if (connector != null) {
      connector.interrupt();
    }
    if (link != null && freeMemory && driver.mayFreeMemory()) {
      link.free();
    }
  }

  private <T> T locked(IoAction<T> action) throws IOException {
    driver.lock();
    try {
      if (closed) {
        throw new IOException("the link is closed");
      }
      return action.take();
    } finally {
      driver.unlock();
    }
  }
}
