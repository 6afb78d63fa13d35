package io.muster.bootstrap.agent;

import io.muster.actors.membership.ClusterMember;
import io.muster.actors.membership.MemberActor;
import io.muster.actors.membership.Peer;
import io.muster.actors.system.ActorSystems;
import io.muster.actors.system.ClusterSpec;
import io.muster.bootstrap.control.FromAgent;
import io.muster.bootstrap.control.ToJvm;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.pekko.actor.typed.ActorSystem;

/**
 * A host's one member of the job's Pekko Cluster. It tells the launcher which hosts are silent, and
 * turns the removal of a host into a notice for each of that host's JVMs. No call blocks.
 * Thread-safe.
 */
final class HostMember implements MemberActor.Listener {
  private final Peer self;
  private final Consumer<FromAgent> launcher;
  private final Consumer<ToJvm.Dead> jvms;

  /**
   * The death notices of each lost host's JVMs. They are delivered when the cluster removes that
   * host.
   */
  private final Map<Integer, List<ToJvm.Dead>> pending = new ConcurrentHashMap<>();

  /** Completes once the actor has started, and has been told all that came before. */
  private CompletableFuture<ActorSystem<MemberActor.Command>> actor = new CompletableFuture<>();

  private HostMember(Peer self, Consumer<FromAgent> launcher, Consumer<ToJvm.Dead> jvms) {
    this.self = self;
    this.launcher = launcher;
    this.jvms = jvms;
  }

  static HostMember start(ClusterSpec spec, Consumer<FromAgent> launcher, Consumer<ToJvm.Dead> jvms)
      throws IOException {
    ClusterMember member = ClusterMember.open(spec);
    HostMember host =
        new HostMember(
            new Peer(spec.index(), ActorSystems.literal(spec.address()), member.port()),
            launcher,
            jvms);
    host.boot(member);
    return host;
  }

  private synchronized void boot(ClusterMember member) {
    var unused =
        actor
            .completeAsync(
                () -> ActorSystems.local(member.behavior(this)),
                ActorSystems.onOwnThread("muster-start-member"))
            .thenCompose(ActorSystem::getWhenTerminated)
            .whenComplete(
                (done, cause) ->
                    fail("whose cluster member failed" + (cause == null ? "" : ": " + cause)));
  }

  Peer self() {
    return self;
  }

  void form(List<Peer> members) {
    tell(new MemberActor.Add(members));
  }

  void down(int host, List<ToJvm.Dead> notices) {
    if (!notices.isEmpty()) {
      pending.put(host, notices);
    }
    tell(new MemberActor.Down(host));
  }

  private synchronized void tell(MemberActor.Command command) {
    actor =
        actor.thenApply(
            started -> {
              started.tell(command);
              return started;
            });
  }

  @Override
  public void onSilence(Set<Integer> hosts) {
    launcher.accept(new FromAgent.Silent(List.copyOf(hosts)));
  }

  @Override
  public void onRemoved(int host) {
    Objects.requireNonNullElse(pending.remove(host), List.<ToJvm.Dead>of()).forEach(jvms);
  }

  @Override
  public void onShutOut() {
    fail("which the other hosts have given up");
  }

  private void fail(String how) {
    launcher.accept(new FromAgent.Failed("lost its host's agent, " + how));
  }
}
