package io.muster.testkit;

import io.muster.actors.node.Node;
import io.muster.actors.security.Secret;
import io.muster.actors.spec.Contact;
import io.muster.actors.spec.NodeSpec;
import io.muster.bootstrap.Muster;
import io.muster.bootstrap.rendezvous.NodeOptions;
import io.muster.runtime.membership.Admissions;
import io.muster.runtime.settings.Setting;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** The kit's JVMs: starts and connects them, applies faults one at a time, and stops them. */
final class Nodes {
  private static final Duration TICK = Duration.ofMillis(50);
  private static final String SILENCE_TIMEOUT = "500ms";

  /**
   * The shortest silence timeout that a node itself is given. The kit's failure detector can be as
   * quick as the test likes. But a node decides after a fifth of its own timeout, and on a busy
   * machine that must leave time for every report to arrive.
   */
  private static final Duration SHORTEST_TIMEOUT_FOR_VOTES = Duration.ofSeconds(2);

  private final List<KitNode> nodes = new CopyOnWriteArrayList<>();
  private final ScheduledExecutorService timer =
      new ScheduledThreadPoolExecutor(
          1, KitThreads.named("timer"), new ThreadPoolExecutor.DiscardPolicy());
  private final int ranksPerJvm;
  private final Consumer<Muster.Builder> configure;
  private final CountingProxies proxies;
  private final NodeSpec.Peering peering;
  private int nextIndex;
  private boolean closed;

  Nodes(int jvms, int ranksPerJvm, Consumer<Muster.Builder> configure, CountingProxies proxies) {
    this.ranksPerJvm = ranksPerJvm;
    this.configure = configure;
    this.proxies = proxies;
    peering =
        new NodeSpec.Peering("kit", Secret.random(), InetAddress.getLoopbackAddress(), jvms, null);
  }

  synchronized void start() {
    for (int jvm = 0; jvm < peering.jvms(); jvm++) {
      nodes.add(startNode(jvm, new NoticeLog()));
    }
    List<Contact> founders = nodes.stream().map(KitNode::contact).toList();
    nodes.forEach(each -> each.node().begin(founders));
    nodes.forEach(each -> each.network().awaitLinks());
  }

  private KitNode startNode(int jvm, NoticeLog notices) {
    int index = nextIndex++;
    Muster.Builder builder =
        Muster.builder()
            .set(Setting.DEADLOCK.key(), "strict")
            .set(Setting.SILENCE_TIMEOUT.key(), SILENCE_TIMEOUT);
    configure.accept(builder);
    Duration silence =
        NodeOptions.of(builder, Map.of()).settings().duration(Setting.SILENCE_TIMEOUT);
    long forVotes = Math.max(silence.toMillis(), SHORTEST_TIMEOUT_FOR_VOTES.toMillis());
    NodeOptions options =
        NodeOptions.of(
            builder,
            Map.of(Setting.LINK.key(), "auto", Setting.SILENCE_TIMEOUT.key(), forVotes + "ms"));

    KitNode node = new KitNode(jvm, index, notices, proxies);
    node.start(options.spec(index, ranksPerJvm, "jvm" + jvm, peering, null, false));
    live().forEach(peer -> MemoryNetwork.connect(node.network(), peer.network(), timer));
    var unused =
        timer.scheduleWithFixedDelay(
            () -> {
              if (node.isLive() && !node.isPaused()) {
                node.network().tick(TICK, silence);
              }
            },
            TICK.toNanos(),
            TICK.toNanos(),
            TimeUnit.NANOSECONDS);
    return node;
  }

  /** Puts a new node in the place of one that has stopped. It is linked, but not yet a member. */
  synchronized KitNode replace(KitNode old) {
    checkOpen();
    KitNode fresh = startNode(old.jvm, old.notices);
    nodes.set(old.jvm, fresh);
    return fresh;
  }

  /** Starts a node under the next number. It is linked, but not yet a member. */
  synchronized KitNode add() {
    checkOpen();
    if (live().isEmpty()) {
      throw new IllegalStateException("no JVM is left in the job to let another in");
    }
    KitNode fresh = startNode(nodes.size(), new NoticeLog());
    nodes.add(fresh);
    return fresh;
  }

  /** Kills a JVM that could not stop in order, as it is paused, cut off or out of the job. */
  synchronized void killIfUnwell(KitNode node) {
    checkOpen();
    if (!node.isLive() || node.isPaused() || live().stream().anyMatch(node.network()::isCutFrom)) {
      kill(node);
    }
  }

  /** Applies to the oldest member for a new node, as a JVM would through that member's port. */
  synchronized CompletableFuture<Admissions.Answer> apply(KitNode fresh) {
    checkOpen();
    KitNode oldest =
        live().stream()
            .filter(node -> node.index < fresh.index)
            .min(Comparator.comparingInt(node -> node.index))
            .orElseThrow(
                () ->
                    new IllegalStateException(
                        "no JVM is left in the job to let JVM " + fresh.jvm + " in"));
    Contact contact = fresh.contact();
    Admissions.Applicant applicant =
        new Admissions.Applicant(
            Node.nameOfFounder(fresh.jvm),
            contact.endpoint(),
            ranksPerJvm,
            fresh.jvm < peering.jvms() ? fresh.jvm : -1,
            contact.toBytes());
    return oldest.locked(engine -> engine.admissions().apply(applicant));
  }

  KitNode get(int jvm) {
    if (jvm < 0 || jvm >= nodes.size()) {
      throw new IllegalArgumentException(
          "there is no JVM %s; the kit has 0 to %s".formatted(jvm, nodes.size() - 1));
    }
    return nodes.get(jvm);
  }

  List<KitNode> all() {
    return List.copyOf(nodes);
  }

  List<KitNode> live() {
    return nodes.stream().filter(KitNode::isLive).toList();
  }

  synchronized void checkOpen() {
    if (closed) {
      throw new IllegalStateException("the kit is closed");
    }
  }

  private KitNode victim(int jvm) {
    checkOpen();
    KitNode node = get(jvm);
    if (!node.isLive()) {
      throw new IllegalStateException("JVM " + jvm + " is out of the job already");
    }
    return node;
  }

  synchronized void kill(int rank) {
    checkOpen();
    for (KitNode node : live()) {
      if (node.kill(rank)) {
        return;
      }
    }
    throw new IllegalStateException("no live rank has the id " + rank);
  }

  /**
   * Kills a JVM. The peers that can reach it get proof of its death at once. To those that are cut
   * off from it, it is only silent.
   */
  synchronized void killJvm(int jvm) {
    kill(victim(jvm));
  }

  private void kill(KitNode victim) {
    victim.kill();
    for (KitNode peer : live()) {
      if (!peer.network().isCutFrom(victim)) {
        peer.node().provenDead(victim.index, "was killed");
      }
    }
  }

  synchronized void killUnlessClosed(KitNode node) {
    if (!closed) {
      kill(node);
    }
  }

  synchronized void killAll() {
    live().forEach(KitNode::kill);
  }

  synchronized void pause(int jvm) {
    victim(jvm).pause();
  }

  synchronized void partition(Set<Integer> side) {
    checkOpen();
    for (KitNode from : nodes) {
      for (KitNode to : nodes) {
        if (side.contains(from.jvm) != side.contains(to.jvm)) {
          from.network().toPeer(to, FrameQueue::cut);
        }
      }
    }
  }

  synchronized void delay(int from, int to, Duration time) {
    victim(from).network().toPeer(victim(to), queue -> queue.delay(time.toNanos()));
  }

  synchronized void heal() {
    nodes.forEach(node -> node.network().heal());
    nodes.forEach(KitNode::resume);
  }

  /** Returns false if it was closed already. */
  boolean close() {
    synchronized (this) {
      if (closed) {
        return false;
      }
      closed = true;
      nodes.forEach(KitNode::onKitClosing);
      heal();
    }
    nodes.stream()
        .map(each -> CompletableFuture.runAsync(each.node()::close, KitThreads.oneEach("close")))
        .toList()
        .forEach(CompletableFuture::join);
    timer.shutdownNow();
    return true;
  }
}
