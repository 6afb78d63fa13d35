package io.muster.actors.membership;

import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.apache.pekko.actor.AbstractActorWithTimers;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.Props;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.cluster.ClusterEvent;
import org.apache.pekko.cluster.DowningProvider;
import org.apache.pekko.cluster.Member;
import org.apache.pekko.remote.artery.ThisActorSystemQuarantinedEvent;
import scala.Option;
import scala.concurrent.duration.FiniteDuration;

/**
 * Muster's downing provider. No stock strategy lets one survivor of four go on, and {@code down}
 * has no veto, so this one downs nobody. It waits until the set of unreachable members has stopped
 * changing, then puts it before the {@link Membership} actor, which gets the verdict.
 */
public final class VerdictDowning extends DowningProvider {
  /** Published on the event stream, again and again while it holds. */
  record Silence(Set<Member> members) {}

  /** Published when the other members have shut this one out. */
  record Quarantined() {}

  private final Duration stableAfter;

  public VerdictDowning(ActorSystem system) {
    stableAfter = system.settings().config().getDuration("muster-downing.stable-after");
  }

  @Override
  public FiniteDuration downRemovalMargin() {
    return scala.concurrent.duration.Duration.Zero();
  }

  @Override
  public Option<Props> downingActorProps() {
    return Option.apply(Props.create(Watcher.class, () -> new Watcher(stableAfter)));
  }

  private static final class Watcher extends AbstractActorWithTimers {
    private final Duration stableAfter;
    private final Set<Member> unreachable = new HashSet<>();

    private record Stable() {}

    Watcher(Duration stableAfter) {
      this.stableAfter = stableAfter;
    }

    @Override
    public void preStart() {
      Cluster.get(getContext().getSystem())
          .subscribe(
              getSelf(),
              ClusterEvent.initialStateAsEvents(),
              ClusterEvent.ReachabilityEvent.class,
              ClusterEvent.MemberRemoved.class);
      getContext()
          .getSystem()
          .getEventStream()
          .subscribe(getSelf(), ThisActorSystemQuarantinedEvent.class);
    }

    @Override
    public Receive createReceive() {
      return receiveBuilder()
          .match(ClusterEvent.UnreachableMember.class, e -> onChange(unreachable.add(e.member())))
          .match(ClusterEvent.ReachableMember.class, e -> onChange(unreachable.remove(e.member())))
          .match(ClusterEvent.MemberRemoved.class, e -> onChange(unreachable.remove(e.member())))
          .match(Stable.class, stable -> publish(new Silence(Set.copyOf(unreachable))))
          .match(ThisActorSystemQuarantinedEvent.class, e -> publish(new Quarantined()))
          .build();
    }

    private void onChange(boolean changed) {
      if (unreachable.isEmpty()) {
        getTimers().cancel(Stable.class);
      } else if (changed) {
        getTimers().startTimerWithFixedDelay(Stable.class, new Stable(), stableAfter);
      }
    }

    private void publish(Object event) {
      getContext().getSystem().getEventStream().publish(event);
    }
  }
}
