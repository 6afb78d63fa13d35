package io.muster.actors.link;

import io.muster.actors.driver.LinkDriver;
import io.muster.actors.node.Layer;
import io.muster.actors.node.NodeSpec;
import io.muster.actors.security.Gate;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.transport.LocalLink;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.agrona.BufferUtil;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.PostStop;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/**
 * The {@code transport} layer: owns the links and the progress thread. It is the first to start and
 * the last to stop.
 */
public final class TransportActor {
  /** How long last words get to reach a peer that neither takes them nor is known to be gone. */
  private static final Duration LINGER = Duration.ofSeconds(2);

  private final NodeSpec spec;
  private final LinkDriver driver;
  private final Network.Listener listener;
  private final Layer<Command> layer = new Layer<>("transport", new Stop(), this::start);
  private final Set<Integer> departed = ConcurrentHashMap.newKeySet();
  private final LocalLink local = new LocalLink();
  private volatile @Nullable Network network;
  private volatile int port;

  public sealed interface Command {}

  private record Stop() implements Command {}

  public TransportActor(NodeSpec spec, LinkDriver driver, Network.Listener listener) {
    this.spec = spec;
    this.driver = driver;
    this.listener = listener;
  }

  public Layer<Command> layer() {
    return layer;
  }

  /** Returns null in a job of one JVM. */
  public @Nullable Network network() {
    return network;
  }

  /** Returns the port at which peers open their links, or 0. */
  public int port() {
    return port;
  }

  /** That JVM needs nothing more from this one. Any thread may call it. */
  public void onDeparted(int jvm) {
    departed.add(jvm);
  }

  private Behavior<Command> start(ActorContext<Command> context) {
    driver.locked(() -> driver.engine().transport().attach(spec.jvm(), local));
    try {
      NodeSpec.Peering peering = spec.peering();
      if (spec.linksByPekko()) {
        port = context.getSystem().address().getPort().orElseThrow();
        network = new ArteryNetwork(driver, context, listener);
      } else if (peering != null) {
        Gate gate = Gate.bind(new InetSocketAddress(peering.address(), 0));
        port =
            peering.advertisedPort() == null
                ? gate.port()
                : peering.advertisedPort().applyAsInt(gate.port());
        network = new DirectNetwork(driver, peering, spec.settings(), gate, listener);
      }
      driver.progress().start(driver::fail);
    } catch (IOException e) {
      shut();
      throw new UncheckedIOException(e);
    }
    return Behaviors.receive(Command.class)
        .onMessage(Stop.class, stop -> onStop())
        .onSignal(PostStop.class, stopped -> shut())
        .build();
  }

  /** Blocks, since the scheduler's ticks are far longer than the usual wait here. */
  private Behavior<Command> onStop() {
    long deadline = System.nanoTime() + LINGER.toNanos();
    while (isDelivering() && System.nanoTime() < deadline) {
      LockSupport.parkNanos(500_000);
    }
    return Behaviors.stopped();
  }

  private boolean isDelivering() {
    Network links = network;
    driver.lock();
    try {
      return links != null
          && driver.engine().roster().live().stream()
              .anyMatch(jvm -> !departed.contains(jvm) && links.isDelivering(jvm));
    } finally {
      driver.unlock();
    }
  }

  /**
   * Memory goes last. The transport drops the links under the lock, and nothing touches a link but
   * through it and under that lock, so no thread can be in the memory or find it afterwards.
   */
  private Behavior<Command> shut() {
    boolean stopped = driver.progress().stop(spec.settings().duration(Setting.STOP_TIMEOUT));
    Network links = network;
    driver.locked(
        () -> {
          driver.engine().transport().shut();
          if (links != null) {
            links.close(stopped);
          }
          if (stopped) {
            BufferUtil.free(local.memory());
          }
        });
    return Behaviors.same();
  }
}
