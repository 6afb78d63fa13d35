package io.muster.actors.cluster;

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
  /** Pekko calls it with this. */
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
      Map<UniqueAddress, Integer> live = new HashMap<>();
      Set<Integer> seen = new HashSet<>();
      for (Member member : members.all()) {
        if (!Members.isOut(member)) {
          live.put(member.uniqueAddress(), Members.indexOf(member));
          if (seenBy.contains(member.address())) {
            seen.add(Members.indexOf(member));
          }
        }
      }
      Set<MajorityRule.Complaint> complaints = new HashSet<>();
      for (Reachability.Record record : CollectionConverters.asJava(reachability.records())) {
        Integer observer = live.get(record.observer());
        Integer subject = live.get(record.subject());
        if (observer != null
            && subject != null
            && !reachability.isReachable(record.observer(), record.subject())) {
          complaints.add(new MajorityRule.Complaint(observer, subject));
        }
      }
      if (!complaints.isEmpty()) {
        // A member that is down counts against this side until it is removed, which a complaint
        // prevents. Without this, a side could be too small to evict and yet too large to leave.
        int self = Members.indexOf(cluster.selfMember());
        for (Member member : members.all()) {
          if (Members.isOut(member)) {
            complaints.add(new MajorityRule.Complaint(self, Members.indexOf(member)));
          }
        }
      }
      rule.tick(members.electorate(), complaints, seen).ifPresent(this::act);
      if (reachability.isAllReachable()) {
        getTimers().cancel(Tick.class);
      }
    }

    /** A member that leaves downs nobody, or a partition that healed would spread its verdict. */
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
