package io.muster.actors.link;

import io.muster.actors.progress.ProgressEngine;
import io.muster.actors.security.Encryption;
import io.muster.actors.security.Handshake;
import io.muster.actors.security.JobTls;
import io.muster.actors.security.Secret;
import io.muster.actors.security.SecurePort;
import io.muster.actors.spec.Contact;
import io.muster.actors.spec.LauncherPort;
import io.muster.actors.spec.NodeSpec;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.settings.Settings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/** The shared-memory and TCP links: a port that peers dial, and a {@link Connection} for each. */
public final class DirectNetwork implements Network {
  private static final String PURPOSE = "link";

  final ProgressEngine driver;
  final NodeSpec.Peering peering;
  final Settings settings;
  final Listener listener;
  final @Nullable LauncherPort launcher;
  private final SecurePort securePort;
  private final Map<Integer, Contact> contacts = new HashMap<>();
  private final Map<Integer, Connection> connections = new HashMap<>();
  private @Nullable Contact self;
  private boolean closed;
  private @Nullable String failedDialAtClose;

  /** The two warnings that are given only once. */
  private final Set<String> warnings = ConcurrentHashMap.newKeySet();

  public DirectNetwork(
      ProgressEngine driver,
      NodeSpec.Peering peering,
      Settings settings,
      SecurePort securePort,
      Listener listener,
      @Nullable LauncherPort launcher) {
    this.driver = driver;
    this.peering = peering;
    this.settings = settings;
    this.securePort = securePort;
    this.listener = listener;
    this.launcher = launcher;
  }

  @Override
  public void begin(Contact contact) {
    self = contact;
    Secret secret = peering.secret();
    securePort.open(secret, PURPOSE, socket -> welcome(new LinkChannel(socket)));
    securePort.open(secret, Handshake.underTls(PURPOSE), this::welcomeUnderTls);
  }

  private void welcomeUnderTls(SocketChannel socket) throws IOException {
    SSLEngine engine;
    try {
      engine = peering.secret().tls().engine(false);
    } catch (JobTls.UnavailableException e) {
      // Warn here, because the dialling JVM only sees the connection close.
      warnOnce(
          "JVM %s on %s takes no link: %s".formatted(self().jvm(), self().host(), e.getMessage()));
      throw e;
    }
    welcome(new TlsLinkChannel(socket, engine));
  }

  /**
   * Opens an authenticated connection, under TLS if the settings ask for that. The socket of a
   * shared-memory link carries no data, and so needs no TLS.
   */
  LinkChannel connect(Contact peer, InetSocketAddress address) throws IOException {
    Secret secret = peering.secret();
    // Cloned machines can share a name, so the address must also show that the peer is on this
    // host.
    boolean withinHost = isOnThisMachine(peer) && Encryption.staysOnHost(address.getAddress());
    if ((withinHost && sharesMemoryWith(peer)) || !Encryption.covers(settings, withinHost)) {
      return new LinkChannel(Handshake.dial(address, secret, PURPOSE));
    }
    SSLEngine engine = secret.tls().engine(true);
    SocketChannel socket = Handshake.dial(address, secret, Handshake.underTls(PURPOSE));
    try {
      return new TlsLinkChannel(socket, engine);
    } catch (IOException e) {
      SecurePort.closeQuietly(socket);
      throw e;
    }
  }

  @Override
  public void admit(Contact peer) {
    contacts.put(peer.jvm(), peer);
    Connection waiting = connections.get(peer.jvm());
    if (waiting != null) {
      waiting.keepConnected();
    }
  }

  @Override
  public void dial(int jvm) {
    Connection connection = connection(jvm);
    if (connection != null) {
      connection.keepConnected();
    }
  }

  private void welcome(LinkChannel channel) throws IOException {
    ConnectionHeader connectionHeader = ConnectionHeader.read(channel);
    Connection connection;
    driver.lock();
    try {
      connection =
          connectionHeader.to() == self().jvm() ? connection(connectionHeader.from()) : null;
    } finally {
      driver.unlock();
    }
    if (connection == null) {
      throw new IOException("JVM " + connectionHeader.from() + " is no longer part of this job");
    }
    connection.answer(channel, connectionHeader);
  }

  private @Nullable Connection connection(int jvm) {
    return closed || driver.engine().roster().isGone(jvm)
        ? null
        : connections.computeIfAbsent(jvm, peer -> new Connection(this, peer));
  }

  @Override
  public void drop(int jvm) {
    contacts.remove(jvm);
    Connection connection = connections.remove(jvm);
    if (connection != null) {
      connection.close(true);
    }
    if (self != null && jvm > self.jvm()) {
      SharedMemoryFile.delete(fileOf(jvm, self.jvm()));
    }
  }

  @Override
  public boolean isDelivering(int jvm) {
    Connection connection = connections.get(jvm);
    return connection != null && connection.isDelivering();
  }

  @Override
  public void close(boolean freeMemory) {
    closed = true;
    securePort.close();
    failedDialAtClose = failedDial().orElse(null);
    connections.values().forEach(connection -> connection.close(freeMemory));
    connections.clear();
  }

  Contact self() {
    return Objects.requireNonNull(self);
  }

  @Nullable Contact contact(int jvm) {
    return contacts.get(jvm);
  }

  boolean sharesMemoryWith(Contact peer) {
    return settings.text(Setting.LINK).equals("auto") && isOnThisMachine(peer);
  }

  private boolean isOnThisMachine(Contact peer) {
    return peer.machine().equals(self().machine());
  }

  int jvmsOnThisMachine() {
    return (int) contacts.values().stream().filter(this::sharesMemoryWith).count();
  }

  Path fileOf(int creator, int other) {
    return SharedMemoryFile.path(
        Path.of(settings.text(Setting.SHARED_MEMORY_DIR)), peering.jobId(), creator, other);
  }

  void warnOfFallback() {
    warnOnce(
        "shared memory in %s is missing or too small, so JVMs on one host use TCP; enlarge it, or set %s"
            .formatted(settings.text(Setting.SHARED_MEMORY_DIR), Setting.SHARED_MEMORY_DIR.key()));
  }

  private void warnOnce(String message) {
    if (warnings.add(message)) {
      warn(message);
    }
  }

  void warn(String message) {
    driver.engine().host().warn(message);
  }

  /** Returns why some peer that is not known to be gone could not be dialled, if one could not. */
  Optional<String> failedDial() {
    return connections.values().stream()
        .map(Connection::failure)
        .filter(Objects::nonNull)
        .findFirst()
        .or(() -> Optional.ofNullable(failedDialAtClose));
  }
}
