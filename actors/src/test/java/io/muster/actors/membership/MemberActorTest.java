package io.muster.actors.membership;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.actors.security.Secret;
import io.muster.actors.system.ClusterSpec;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.apache.pekko.actor.testkit.typed.javadsl.FishingOutcomes;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.cluster.MemberStatus;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Real members on loopback. A launcher would decide who goes. */
class MemberActorTest {
  private static final Duration DEADLINE = Duration.ofSeconds(90);

  private final ActorTestKit kit = ActorTestKit.create();
  private final TestProbe<String> heard = kit.createTestProbe();
  private final Secret secret = Secret.random();
  private final List<ClusterMember> members = new ArrayList<>();
  private final List<Peer> peers = new ArrayList<>();

  @AfterEach
  void stop() {
    kit.shutdownTestKit();
    members.forEach(member -> member.close().join());
  }

  private ClusterSpec spec(int index) {
    return new ClusterSpec(
        index, 2, secret, InetAddress.getLoopbackAddress(), Duration.ofSeconds(3));
  }

  private void open(int count) throws IOException {
    for (int index = 0; index < count; index++) {
      members.add(ClusterMember.open(spec(index)));
      peers.add(
          new Peer(
              index, InetAddress.getLoopbackAddress().getHostAddress(), members.get(index).port()));
    }
  }

  private MemberActor.Listener listener(Consumer<String> hear) {
    return new MemberActor.Listener() {
      @Override
      public void onSilence(Set<Integer> silent) {
        hear.accept("silent " + silent);
      }

      @Override
      public void onRemoved(int member) {
        hear.accept("removed " + member);
      }

      @Override
      public void onShutOut() {
        hear.accept("shut out");
      }
    };
  }

  private ActorRef<MemberActor.Command> start(int index, Consumer<String> hear) {
    ActorRef<MemberActor.Command> actor = kit.spawn(members.get(index).behavior(listener(hear)));
    actor.tell(new MemberActor.Add(peers));
    return actor;
  }

  private void awaitUp() {
    heard.awaitAssert(
        DEADLINE,
        () -> {
          for (ClusterMember member : members) {
            assertThat(Cluster.get(member.remoting().join()).state().getMembers())
                .hasSize(2)
                .allMatch(each -> each.status().equals(MemberStatus.up()));
          }
          return null;
        });
  }

  private void awaitWord(String wanted) {
    heard.fishForMessage(
        DEADLINE,
        word ->
            word.equals(wanted) ? FishingOutcomes.complete() : FishingOutcomes.continueAndIgnore());
  }

  @Test
  void aMemberWhoseSponsorNeverAnswersReportsItAndFoundsTheClusterOnceItIsDown()
      throws IOException {
    open(3);
    members.get(0).close().join();
    ActorRef<MemberActor.Command> first = start(1, heard.ref()::tell);
    ActorRef<MemberActor.Command> second = start(2, word -> {});

    heard.expectMessage(DEADLINE, "silent [0]");
    first.tell(new MemberActor.Down(0));
    second.tell(new MemberActor.Down(0));
    awaitWord("removed 0");
    members.remove(0);
    awaitUp();
  }

  @Test
  void aMemberThatMissedItsSponsorsEndJoinsThroughTheNext() throws IOException {
    open(3);
    members.get(0).close().join();
    start(1, word -> {}).tell(new MemberActor.Down(0));
    start(2, word -> {});

    members.remove(0);
    awaitUp();
  }

  @Test
  void onceBothAreUpTheClusterFindsASilentMemberAndReportsItsRemoval() throws IOException {
    open(2);
    ActorRef<MemberActor.Command> actor = start(0, heard.ref()::tell);
    start(1, word -> {});
    awaitUp();

    // Its contact point goes on answering.
    members.get(1).remoting().join().terminate();
    awaitWord("silent [1]");
    actor.tell(new MemberActor.Down(1));
    awaitWord("removed 1");
  }

  @Test
  void aMemberThatTheOthersHaveDownedHearsOfIt() throws IOException {
    open(2);
    start(0, heard.ref()::tell);
    start(1, word -> {});
    awaitUp();

    Cluster other = Cluster.get(members.get(1).remoting().join());
    other.down(Cluster.get(members.get(0).remoting().join()).selfAddress());

    awaitWord("shut out");
  }
}
