package io.muster.actors.membership;

import io.muster.actors.system.ActorSystems;
import io.muster.actors.system.ClusterSpec;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/**
 * Owns the ports of one member of the job's Pekko Cluster: its {@link ContactPoint}, and the
 * clustered ActorSystem that its {@link MemberActor} works with. That system starts on a thread of
 * its own, so no rank waits for it. Thread-safe.
 */
public final class ClusterMember {
  private final ClusterSpec spec;
  private final ContactPoint contactPoint;
  private @Nullable CompletableFuture<ActorSystem<?>> remoting;
  private boolean closed;

  private ClusterMember(ClusterSpec spec, ContactPoint contactPoint) {
    this.spec = spec;
    this.contactPoint = contactPoint;
  }

  /** Opens the contact point, and nothing else. */
  public static ClusterMember open(ClusterSpec spec) throws IOException {
    return new ClusterMember(spec, ContactPoint.open(spec));
  }

  /** Returns the port of the contact point. */
  public int port() {
    return contactPoint.port();
  }

  /** Says what keeps this member from asking where to join, if anything does. */
  public @Nullable String obstacle() {
    return contactPoint.failure();
  }

  /**
   * Returns the member's actor. If the system that runs the actor is clustered, as it is for the
   * Pekko link, the actor uses that system instead of starting another.
   */
  public Behavior<MemberActor.Command> behavior(MemberActor.Listener listener) {
    return Behaviors.setup(
        context -> {
          ActorSystem<?> own = context.getSystem();
          return MemberActor.create(
              spec,
              contactPoint,
              own.address().hasGlobalScope() ? CompletableFuture.completedFuture(own) : remoting(),
              listener);
        });
  }

  /** Returns the member's own clustered system, which the first call starts. */
  public synchronized CompletableFuture<ActorSystem<?>> remoting() {
    if (remoting == null) {
      remoting =
          closed
              ? new CompletableFuture<>()
              : CompletableFuture.supplyAsync(
                  () -> ActorSystems.clustered(Behaviors.empty(), spec, null),
                  ActorSystems.onOwnThread("muster-start-cluster"));
    }
    return remoting;
  }

  /** Closes the ports, once the actor has stopped. The future completes when all are free. */
  public synchronized CompletableFuture<?> close() {
    closed = true;
    contactPoint.close();
    if (remoting == null) {
      return CompletableFuture.completedFuture(null);
    }
    return remoting.thenCompose(
        system -> {
          system.terminate();
          return system.getWhenTerminated();
        });
  }
}
