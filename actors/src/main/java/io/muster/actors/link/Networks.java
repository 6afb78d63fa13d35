package io.muster.actors.link;

import io.muster.actors.progress.ProgressEngine;
import io.muster.actors.security.SecurePort;
import io.muster.actors.spec.Contact;
import io.muster.actors.spec.NodeSpec;
import io.muster.actors.system.NodePorts;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.function.IntUnaryOperator;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.jspecify.annotations.Nullable;

/** Chooses a node's {@link Network} from its spec, and tells at which port that listens. */
public final class Networks implements Network.Factory {
  private final NodeSpec spec;
  private final ProgressEngine driver;
  private volatile int port;
  private volatile @Nullable DirectNetwork direct;

  public Networks(NodeSpec spec, ProgressEngine driver) {
    this.spec = spec;
    this.driver = driver;
  }

  @Override
  public Network open(ActorContext<?> transport, Network.Listener listener) throws IOException {
    NodeSpec.Peering peering = spec.peering();
    if (peering == null) {
      return new None();
    }
    if (spec.linksByPekko()) {
      // Fail now if this JVM has no TLS. Pekko would not report that, and would retry for ever.
      peering.secret().tls().engine(true);
      port = transport.getSystem().address().getPort().orElseThrow();
      return new ArteryNetwork(driver, transport, listener);
    }
    NodePorts ports = peering.ports();
    SecurePort bound =
        ports != null
            ? ports.shared()
            : SecurePort.bind(new InetSocketAddress(peering.address(), 0));
    IntUnaryOperator advertised = peering.advertisedPort();
    port = advertised == null ? bound.port() : advertised.applyAsInt(bound.port());
    DirectNetwork opened =
        new DirectNetwork(driver, peering, spec.settings(), bound, listener, spec.launcherPort());
    direct = opened;
    return opened;
  }

  /** Returns the report of a failure, followed by the cause of a dial that is failing, if any. */
  public String withFailedDial(String report) {
    DirectNetwork network = direct;
    return network == null
        ? report
        : driver.lockedGet(network::failedDial).map(why -> report + "; " + why).orElse(report);
  }

  /** Returns the port at which peers open their links, or 0. */
  public int port() {
    return port;
  }

  /** A job of one JVM has no peers. */
  private static final class None implements Network {
    @Override
    public void begin(Contact self) {}

    @Override
    public void admit(Contact peer) {}

    @Override
    public void dial(int jvm) {}

    @Override
    public void drop(int jvm) {}

    @Override
    public boolean isDelivering(int jvm) {
      return false;
    }

    @Override
    public void close(boolean freeMemory) {}
  }
}
