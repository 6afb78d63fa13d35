package io.muster.actors.link;

import io.muster.actors.driver.LinkDriver;
import io.muster.actors.membership.Contact;
import io.muster.actors.node.NodeSpec;
import io.muster.actors.security.Gate;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.settings.Settings;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The shared-memory and TCP links: a port that peers dial, and a {@link Connection} for each. */
public final class DirectNetwork implements Network {
  static final String PURPOSE = "link";

  final LinkDriver driver;
  final NodeSpec.Peering peering;
  final Settings settings;
  final Listener listener;
  private final Gate gate;
  private final Map<Integer, Contact> contacts = new HashMap<>();
  private final Map<Integer, Connection> connections = new HashMap<>();
  private @Nullable Contact self;
  private boolean closed;
  private boolean warned;

  public DirectNetwork(
      LinkDriver driver,
      NodeSpec.Peering peering,
      Settings settings,
      Gate gate,
      Listener listener) {
    this.driver = driver;
    this.peering = peering;
    this.settings = settings;
    this.gate = gate;
    this.listener = listener;
  }

  @Override
  public void begin(Contact contact) {
    self = contact;
    gate.open(peering.secret(), PURPOSE, this::welcome);
  }

  @Override
  public void admit(Contact peer) {
    contacts.put(peer.jvm(), peer);
    Connection waiting = connections.get(peer.jvm());
    if (waiting != null) {
      waiting.pursue();
    }
  }

  @Override
  public void dial(int jvm) {
    Connection connection = connection(jvm);
    if (connection != null) {
      connection.pursue();
    }
  }

  private void welcome(SocketChannel channel) throws IOException {
    Greeting greeting = Greeting.read(new DataInputStream(channel.socket().getInputStream()));
    Connection connection;
    driver.lock();
    try {
      connection = greeting.to() == self().jvm() ? connection(greeting.from()) : null;
    } finally {
      driver.unlock();
    }
    if (connection == null) {
      throw new IOException("JVM " + greeting.from() + " is no longer part of this job");
    }
    connection.answer(channel, greeting);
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
  public boolean isInUse(int jvm) {
    return connections.containsKey(jvm);
  }

  @Override
  public boolean isDelivering(int jvm) {
    Connection connection = connections.get(jvm);
    return connection != null && connection.isDelivering();
  }

  @Override
  public void close(boolean freeMemory) {
    closed = true;
    gate.close();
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
    return settings.text(Setting.LINK).equals("auto") && peer.machine().equals(self().machine());
  }

  Path fileOf(int creator, int other) {
    return SharedMemoryFile.path(
        Path.of(settings.text(Setting.SHARED_MEMORY_DIR)), peering.jobId(), creator, other);
  }

  synchronized void warnOfFallback() {
    if (!warned) {
      warned = true;
      listener.warn(
          "shared memory in %s is missing or too small, so JVMs on one host use TCP; enlarge it, or set %s"
              .formatted(
                  settings.text(Setting.SHARED_MEMORY_DIR), Setting.SHARED_MEMORY_DIR.key()));
    }
  }
}
