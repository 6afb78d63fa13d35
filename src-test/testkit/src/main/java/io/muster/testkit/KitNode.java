package io.muster.testkit;

import io.muster.Job;
import io.muster.actors.link.Network;
import io.muster.actors.node.Harness;
import io.muster.actors.node.Node;
import io.muster.actors.progress.ProgressEngine;
import io.muster.actors.rank.Programs;
import io.muster.actors.spec.Contact;
import io.muster.actors.spec.NodeSpec;
import io.muster.runtime.event.Driver;
import io.muster.runtime.group.Death;
import io.muster.runtime.group.Incarnation;
import io.muster.runtime.run.Engine;
import io.muster.runtime.run.LocalRank;
import io.muster.runtime.run.RankRun;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One of the kit's JVMs: a whole node, and the faults that can be applied to it. Faults come one at
 * a time, under the monitor of {@link Nodes}. No thread takes that monitor while it holds a node's
 * lock.
 */
final class KitNode implements Harness {
  /** Its number in the kit. */
  final int jvm;

  /** Its index in the job's roster. */
  final int index;

  final NoticeLog notices;

  /** Completes when it is killed, or when another node declares it dead. */
  final CompletableFuture<Void> dead = new CompletableFuture<>();

  private final CountingProxies proxies;

  /** Guarded by the node's lock. */
  private final Set<Incarnation> deadRanks = new HashSet<>();

  private volatile @Nullable Node node;
  private volatile @Nullable MemoryNetwork network;

  /** During a pause, the thread that holds the node's lock. */
  private volatile @Nullable ExecutorService lockHolder;

  /** Guarded by the node's lock. */
  private final ArrayDeque<Driver> held = new ArrayDeque<>();

  private volatile boolean stopping;

  KitNode(int jvm, int index, NoticeLog notices, CountingProxies proxies) {
    this.jvm = jvm;
    this.index = index;
    this.notices = notices;
    this.proxies = proxies;
  }

  void start(NodeSpec spec) {
    node = Node.start(spec, this);
  }

  Node node() {
    return Objects.requireNonNull(node);
  }

  /** No port tells the nodes apart, so each has its host's name for an address. */
  Contact contact() {
    Contact own = node().contact();
    return new Contact(
        index, own.ranks(), own.host(), own.machine(), own.pid(), own.cores(), own.host(), 0, 0);
  }

  Job job() {
    return node().job();
  }

  MemoryNetwork network() {
    return Objects.requireNonNull(network);
  }

  /** Tells whether it is still in the job, though perhaps paused or cut off. */
  boolean isLive() {
    return !stopping && !dead.isDone();
  }

  boolean isPaused() {
    return lockHolder != null;
  }

  /**
   * Every call, poll and protocol step needs the node's lock or a rank's, so holding them stops
   * all.
   */
  void pause() {
    if (lockHolder == null) {
      ExecutorService holder = Executors.newSingleThreadExecutor(KitThreads.named("pause"));
      CompletableFuture.runAsync(this::lockAll, holder).join();
      lockHolder = holder;
    }
  }

  private void lockAll() {
    ProgressEngine driver = network().driver();
    driver.lock();
    held.push(driver);
    for (LocalRank rank : driver.engine().localRanks().live()) {
      rank.driver().lock();
      held.push(rank.driver());
    }
  }

  private void unlockAll() {
    List<Driver> all = List.copyOf(held);
    held.clear();
    all.forEach(Driver::unlock);
  }

  void resume() {
    ExecutorService holder = lockHolder;
    if (holder != null) {
      lockHolder = null;
      holder.execute(this::unlockAll);
      holder.shutdown();
    }
  }

  <T> T locked(Function<Engine, T> body) {
    ProgressEngine driver = network().driver();
    ExecutorService holder = lockHolder;
    return CompletableFuture.supplyAsync(
            () -> driver.lockedGet(() -> body.apply(driver.engine())),
            holder == null ? Runnable::run : holder)
        .join();
  }

  /** Tells whether the rank was alive here. */
  boolean kill(int rank) {
    return locked(
        engine -> {
          for (LocalRank victim : engine.localRanks().live()) {
            if (victim.id() == rank) {
              onRankDied(victim.incarnation(), rank);
              engine.crash(victim);
              return true;
            }
          }
          return false;
        });
  }

  /** The node still unwinds, so as to leave no thread behind, but no peer hears from it again. */
  void kill() {
    var unused =
        locked(
            engine -> {
              dead.complete(null);
              network().sever();
              engine.localRanks().live().forEach(engine::crash);
              return true;
            });
    node().provenDead(index, "was killed");
    resume();
  }

  /**
   * From now on no {@code Left} notice is recorded. The nodes stop together, so which of them sees
   * another leave is a matter of chance.
   */
  void onKitClosing() {
    stopping = true;
  }

  void onLeft(KitNode peer) {
    if (!stopping) {
      notices.add(new Notice.Left(peer.jvm));
    }
  }

  private void onRankDied(Incarnation incarnation, int rank) {
    if (!dead.isDone() && deadRanks.add(incarnation)) {
      notices.add(new Notice.RankDied(rank));
    }
  }

  @Override
  public Network openNetwork(ProgressEngine driver, Network.Listener listener) {
    MemoryNetwork opened = new MemoryNetwork(this, driver, listener);
    network = opened;
    return opened;
  }

  @Override
  public Object expose(RankRun rankRun, Object handle) {
    return handle instanceof Programs.Body body
        ? proxies.around(rankRun, body)
        : proxies.of(rankRun, handle);
  }

  @Override
  public void onNotice(RankRun rankRun, Death death) {
    Integer rank = rankRun.run().outcomes().ids().get(death.incarnation());
    if (rank != null && death.thrown() == null) {
      onRankDied(death.incarnation(), rank);
    }
  }

  @Override
  public void onLayerStopped(String layer) {
    stopping = true;
    notices.add(new Notice.LayerStopped(layer));
  }
}
