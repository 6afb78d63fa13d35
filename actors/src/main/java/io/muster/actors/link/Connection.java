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
 * <p>Only the JVM with the higher index connects, one attempt at a time, so there are never two
 * rival sockets. The lower one dials only to ask for that. Each end unplugs the old socket before
 * it says how much it has received, and the other resumes from there.
 *
 * <p>Fields are guarded by the runtime's lock. Blocking I/O runs without it, on short-lived
 * threads.
 */
final class Connection {
  private static final long MAX_RETRY_MILLIS = 500;

  /** The news of a peer's death comes sooner, so most deaths cause no report of a failed dial. */
  private static final Duration BRIEF_FAILURE = Duration.ofMillis(500);

  private final DirectNetwork network;
  private final ProgressEngine driver;
  private final int peer;
  private final LinkSocket linkSocket;
  private @Nullable DirectLink link;
  private @Nullable Thread connector;
  private int epoch;
  private boolean closed;

  /** Why the latest dial failed, unless a socket has been plugged in since. */
  private @Nullable String failure;

  /** Mapped by the higher JVM, and kept over its attempts, since the lower may have taken it. */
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
          // The cluster takes no complaint back, so an attempt that this JVM slept through is none.
          boolean overdue = (launcher == null ? failedNanos : failingNanos) > silenceNanos;
          // A dial may fail for a while because the peer has died, but not because of TLS.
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
        // If a socket has come meanwhile, an epoch of -1 makes the request stale.
        locked(
                () ->
                    new ConnectionHeader(
                        self, peer, linkSocket.isConnected() ? -1 : epoch, 0, false))
            .write(channel);
        // A peer that has given this JVM up closes instead.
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
    // Under the lock throughout, so that a newer attempt cannot slip between reply and plugging in.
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
   * A request from before the present socket is stale; otherwise that socket is dead at its end.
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

  /** A peer that has read a goodbye, or has gone itself, closes its end and refuses another. */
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
