package io.muster.actors.system;

import com.typesafe.config.Config;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URL;
import java.util.Collections;
import java.util.Enumeration;
import java.util.concurrent.Executor;
import java.util.function.IntUnaryOperator;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.BootstrapSetup;
import org.apache.pekko.actor.setup.ActorSystemSetup;
import org.apache.pekko.actor.setup.Setup;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.remote.artery.tcp.SSLEngineProviderSetup;
import org.jspecify.annotations.Nullable;

/** Starts Muster's private ActorSystems, and names their addresses. */
public final class ActorSystems {
  private static final String NAME = "muster";

  /**
   * Shows Pekko the classes but no resources. With the resources, Pekko would read the manifest of
   * every jar, and parse its defaults again to check a configuration that was made from them.
   */
  private static final ClassLoader CLASSES_ONLY =
      new ClassLoader(ActorSystems.class.getClassLoader()) {
        @Override
        public Enumeration<URL> getResources(String name) {
          return Collections.emptyEnumeration();
        }
      };

  private ActorSystems() {}

  /** Starts a system that opens no port. */
  public static <T> ActorSystem<T> local(Behavior<T> guardian, Setup... setups) {
    return ActorSystem.create(guardian, NAME, setup(PekkoConfig.local(), setups));
  }

  /**
   * Starts a system that can join the job's cluster, under TLS.
   *
   * @param advertisedPort maps the bound port to the one that peers dial; null if they are the same
   */
  public static <T> ActorSystem<T> clustered(
      Behavior<T> guardian,
      ClusterSpec spec,
      @Nullable IntUnaryOperator advertisedPort,
      Setup... setups) {
    NodePorts ports = spec.ports();
    int port =
        advertisedPort != null ? freePort(spec.address()) : ports != null ? ports.cluster() : 0;
    Config config =
        PekkoConfig.clustered(
            spec, port, advertisedPort == null ? port : advertisedPort.applyAsInt(port));
    Setup tls = SSLEngineProviderSetup.create(unused -> spec.secret().tls());
    ActorSystem<T> system = ActorSystem.create(guardian, NAME, setup(config, setups).and(tls));
    RemotingDeadline.setOn(system);
    return system;
  }

  private static ActorSystemSetup setup(Config config, Setup... more) {
    return ActorSystemSetup.create(more)
        .and(BootstrapSetup.create(config).withClassloader(CLASSES_ONLY));
  }

  public static int freePort(InetAddress address) {
    try (ServerSocket probe = new ServerSocket(0, 1, address)) {
      return probe.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Runs a system's start or stop on a thread of its own. Pekko and Scala leave thread-locals
   * behind, which on a user's thread would pin Muster's class loader.
   */
  public static Executor onOwnThread(String name) {
    return body -> {
      Thread thread = new Thread(null, body, name, 0, false);
      thread.setDaemon(true);
      thread.setContextClassLoader(ActorSystems.class.getClassLoader());
      thread.start();
    };
  }

  /** Returns the address of the clustered system that listens there. */
  public static Address addressOf(String address, int port) {
    return new Address("pekko", NAME, bracketed(address), port);
  }

  /** Returns an address as another host can use it. */
  public static String literal(InetAddress address) {
    String text = address.getHostAddress();
    return address instanceof Inet6Address && text.contains("%")
        ? text.substring(0, text.indexOf('%'))
        : text;
  }

  /** Returns an address as it is written before a port. */
  public static String bracketed(String address) {
    return address.contains(":") ? "[" + address + "]" : address;
  }
}
