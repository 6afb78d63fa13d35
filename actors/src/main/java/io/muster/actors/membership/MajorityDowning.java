package io.muster.actors.membership;

import io.muster.actors.system.PekkoConfig;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.pekko.actor.AbstractActorWithTimers;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.Props;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.cluster.ClusterEvent;
import org.apache.pekko.cluster.DowningProvider;
import org.apache.pekko.cluster.Member;
import org.apache.pekko.cluster.Reachability;
import org.apache.pekko.cluster.UniqueAddress;
import scala.Option;
import scala.concurrent.duration.Duration;
import scala.concurrent.duration.FiniteDuration;
import scala.jdk.javaapi.CollectionConverters;

/**
 * The split brain resolver of a job without a launcher. It applies the {@link MajorityRule} to the
 * cluster's gossip, and publishes each verdict on the event stream before it downs anyone.
 *
 * <p>Pekko's own {@code keep-majority} breaks a tie by address and not by age, downs both ends of
 * one broken path, and takes every member that nobody has complained of yet to be on its side.
 */
public final class MajorityDowning extends DowningProvider {
  /** Pekko finds this constructor by reflection, so it needs the parameter. */
  @SuppressWarnings("UnusedVariable")
  public MajorityDowning(ActorSystem system) {}

  @Override
  public FiniteDuration downRemovalMargin() {
    return Duration.Zero();
  }

  @Override
  public Option<Props> downingActorProps() {
    return Option.apply(Props.create(Resolver.class, Resolver::new));
  }

  private record Tick() {}

  private static final class Resolver extends AbstractActorWithTimers {
    private final Cluster cluster = Cluster.get(getContext().getSystem());
    private final Members members = new Members();
    private final MajorityRule rule =
        new MajorityRule(
            Members.indexOf(cluster.getSelfRoles()),
            getContext().getSystem().settings().config().getDuration(PekkoConfig.SILENCE));
    private Reachability reachability = Reachability.empty();
    private Set<Address> seenBy = Set.of();

    @Override
    public void preStart() {
      cluster.subscribe(
          getSelf(), ClusterEvent.initialStateAsEvents(), ClusterEvent.ClusterDomainEvent.class);
      getContext().getSystem().getEventStream().subscribe(getSelf(), Members.Ended.class);
    }

    @Override
    public Receive createReceive() {
      return receiveBuilder()
          .match(ClusterEvent.MemberEvent.class, event -> members.update(event.member()))
          .match(Members.Ended.class, members::update)
          .match(
              ClusterEvent.SeenChanged.class,
              event -> seenBy = CollectionConverters.asJava(event.seenBy()))
          .match(ClusterEvent.ReachabilityChanged.class, event -> onChange(event.reachability()))
          .match(Tick.class, tick -> onTick())
          .matchAny(other -> {})
          .build();
    }

    private void onChange(Reachability latest) {
      reachability = latest;
      if (!latest.isAllReachable() && !getTimers().isTimerActive(Tick.class)) {
        getTimers().startTimerWithFixedDelay(Tick.class, new Tick(), rule.period());
      }
    }

    private void onTick() {
      Map<UniqueAddress, Integer> indexes = new HashMap<>();
      Set<Integer> seen = new HashSet<>();
      Set<Integer> down = new HashSet<>();
      for (Member member : members.all()) {
        int index = Members.indexOf(member);
        indexes.put(member.uniqueAddress(), index);
        if (seenBy.contains(member.address())) {
          seen.add(index);
        }
        if (Members.isOut(member)) {
          down.add(index);
        }
      }
      Set<MajorityRule.Complaint> complaints = new HashSet<>();
      for (Reachability.Record record : CollectionConverters.asJava(reachability.records())) {
        Integer observer = indexes.get(record.observer());
        Integer subject = indexes.get(record.subject());
        if (observer != null
            && subject != null
            && !reachability.isReachable(record.observer(), record.subject())) {
          complaints.add(new MajorityRule.Complaint(observer, subject));
        }
      }
      rule.tick(members.electorate(), complaints, seen, down).ifPresent(this::act);
      if (reachability.isAllReachable()) {
        getTimers().cancel(Tick.class);
      }
    }

    /**
     * A member that must leave downs nobody. If it did, and the partition healed, its gossip would
     * down the majority too.
     */
    private void act(MajorityRule.Verdict verdict) {
      getContext().getSystem().getEventStream().publish(verdict);
      if (verdict instanceof MajorityRule.Evict evict) {
        for (int index : evict.members()) {
          cluster.down(Objects.requireNonNull(members.get(index)).address());
        }
      } else {
        getContext().stop(getSelf());
      }
    }
  }
}
