package io.muster.testkit;

import io.muster.actors.link.Network;
import io.muster.actors.progress.ProgressEngine;
import io.muster.actors.spec.Contact;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;

/**
 * One node's links to the others, and its failure detector. A peer is silent only if a fault has
 * made it so, never because the machine is slow or a debugger has stopped it.
 */
final class MemoryNetwork implements Network {
  private final KitNode self;
  private final ProgressEngine driver;
  private final Listener listener;

  /** By the peers' indexes in the roster. A peer is removed when this node has given it up. */
  private final Map<Integer, Route> routes = new ConcurrentHashMap<>();

  private static final class Route {
    final KitNode peer;
    final MemoryLink link;
    final CompletableFuture<Void> attached = new CompletableFuture<>();

    /** Only the timer's thread uses these two. */
    Duration silence = Duration.ZERO;

    boolean reported;

    Route(KitNode peer, MemoryLink link) {
      this.peer = peer;
      this.link = link;
    }
  }

  MemoryNetwork(KitNode self, ProgressEngine driver, Listener listener) {
    this.self = self;
    this.driver = driver;
    this.listener = listener;
  }

  /** Call it before either node is told of the other. */
  static void connect(MemoryNetwork a, MemoryNetwork b, ScheduledExecutorService timer) {
    FrameQueue toA = new FrameQueue(timer, a.driver.progress()::wake);
    FrameQueue toB = new FrameQueue(timer, b.driver.progress()::wake);
    a.routes.put(b.self.index, new Route(b.self, new MemoryLink(toA, toB)));
    b.routes.put(a.self.index, new Route(a.self, new MemoryLink(toB, toA)));
  }

  ProgressEngine driver() {
    return driver;
  }

  void awaitLinks() {
    routes.values().forEach(route -> route.attached.join());
  }

  /** Acts on the queue to a peer, unless this node has given that peer up. */
  void toPeer(KitNode peer, Consumer<FrameQueue> action) {
    Route route = routes.get(peer.index);
    if (route != null) {
      action.accept(route.link.out);
    }
  }

  /** Heals both ways, as a peer may have given this node up. */
  void heal() {
    for (Route route : routes.values()) {
      route.link.in.heal();
      route.link.out.heal();
    }
  }

  boolean isCutFrom(KitNode peer) {
    Route route = routes.get(peer.index);
    return route != null && route.link.in.isCut();
  }

  /**
   * Adds one tick to the silence of each peer that a fault has silenced. Time is counted in ticks,
   * so a pause of the test's JVM adds nothing.
   */
  void tick(Duration elapsed, Duration timeout) {

    for (Route route : routes.values()) {
      boolean silent = route.peer.isPaused() || route.link.in.isSilent();
      route.silence = silent ? route.silence.plus(elapsed) : Duration.ZERO;
      boolean overdue = route.silence.compareTo(timeout) >= 0;
      if (overdue && !route.reported) {
        self.notices.add(new Notice.Unreachable(route.peer.jvm));
      }
      route.reported = overdue;
      if (overdue) {
        listener.onUnreachable(route.peer.index, true);
      }
    }
  }

  /** From now on nothing leaves this node. */
  void sever() {
    routes.values().forEach(route -> route.link.out.close());
  }

  @Override
  public void begin(Contact contact) {}

  @Override
  public void admit(Contact peer) {
    Route route = routes.get(peer.jvm());
    if (route == null) {
      // One of the two was on its way out when the other started.
      return;
    }
    driver.engine().transport().attach(peer.jvm(), route.link);
    driver.progress().wake();
    self.notices.add(new Notice.Joined(route.peer.jvm));
    route.attached.complete(null);
  }

  /** Every link opens when its peer is admitted. */
  @Override
  public void dial(int jvm) {}

  @Override
  public void drop(int jvm) {
    Route route = routes.remove(jvm);
    if (route == null) {
      return;
    }
    route.link.out.close();
    route.attached.complete(null);
    if (driver.engine().roster().deaths().stream()
        .anyMatch(death -> death.jvm() == jvm && death.how().equals("has left the job"))) {
      self.onLeft(route.peer);
    } else {
      self.notices.add(new Notice.JvmDied(route.peer.jvm));
      route.peer.dead.complete(null);
    }
  }

  /** What has been sent outlives this node. */
  @Override
  public boolean isDelivering(int jvm) {
    return false;
  }

  @Override
  public void close(boolean freeMemory) {
    sever();
    routes.values().forEach(route -> route.attached.complete(null));
  }
}
