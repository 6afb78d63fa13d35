package io.muster.actors.membership;

import static io.muster.actors.TestEngine.DEADLINE;
import static io.muster.actors.TestEngine.contact;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.actors.TestEngine;
import io.muster.actors.link.TransportActor;
import io.muster.actors.spec.Layer;
import io.muster.actors.spec.NodeSpec;
import io.muster.runtime.group.Death;
import java.util.List;
import java.util.Map;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** JVM 0 of three, each on a machine of its own, with no launcher. */
class MembershipActorTest {
  private final TestEngine jvm = new TestEngine(3);
  private final ActorTestKit kit = jvm.testKit();

  @AfterEach
  void stop() {
    kit.shutdownTestKit();
    jvm.threads.stop(DEADLINE);
  }

  private final TestProbe<TransportActor.Command> transport = kit.createTestProbe();
  private final TestProbe<String> failures = kit.createTestProbe();
  private final Layer<MembershipActor.Command> membership =
      MembershipActor.layer(
          new NodeSpec(
              0,
              1,
              "host0",
              jvm.settings,
              null,
              getClass().getClassLoader(),
              Map.of(),
              null,
              null,
              false),
          jvm.driver,
          null,
          new MembershipActor.Host() {
            @Override
            public void tell(TransportActor.Command command) {
              transport.ref().tell(command);
            }

            @Override
            public String addressOf(int index) {
              return "host" + index;
            }

            @Override
            public void onUp() {}

            @Override
            public void fail(String why) {
              failures.ref().tell(why);
            }
          });
  private final TestProbe<String> lifecycle = TestEngine.start(kit, membership);

  @BeforeEach
  void begin() {
    lifecycle.expectMessage(DEADLINE, "started");
    membership.tell(
        new MembershipActor.Begin(contact(0), List.of(contact(0), contact(1), contact(2))));
  }

  private List<Death> deathsAfterStop() {
    membership.askToStop();
    lifecycle.expectMessage(DEADLINE, "stopped");
    return jvm.driver.lockedGet(() -> List.copyOf(jvm.engine.roster().deaths()));
  }

  @Test
  void proofDeclaresADeathOnceAndClosesTheLink() {
    membership.tell(new MembershipActor.Dead(1, "was killed"));
    transport.expectMessage(DEADLINE, new TransportActor.Departed(1));
    transport.expectMessage(DEADLINE, new TransportActor.Close(1));
    membership.tell(new MembershipActor.Dead(1, "was killed again"));
    assertThat(deathsAfterStop()).containsExactly(Death.ofJvm(1, "was killed"));
    assertThat(jvm.engine.counters().read().deaths()).isOne();
  }

  @Test
  void aJvmThatLeavesIsGoneButCountsAsNoDeath() {
    membership.tell(new MembershipActor.Left(2));
    transport.expectMessage(DEADLINE, new TransportActor.Close(2));
    assertThat(deathsAfterStop()).containsExactly(Death.ofJvm(2, "has left the job"));
    assertThat(jvm.engine.counters().read().deaths()).isZero();
  }

  @Test
  void aBrokenLinkAloneIsNoDeath() {
    membership.tell(new MembershipActor.LinkDown(1, false));
    membership.tell(new MembershipActor.LinkDown(1, true));
    assertThat(deathsAfterStop()).isEmpty();
  }

  @Test
  void aJvmThatIsDeclaredDeadEndsAndDeclaresNobodyElse() {
    membership.tell(new MembershipActor.Dead(0, "stopped answering"));
    membership.tell(new MembershipActor.Dead(1, "stopped answering"));
    assertThat(failures.receiveMessage(DEADLINE)).contains("declared JVM 0 dead");
    assertThat(deathsAfterStop()).isEmpty();
  }

  @Test
  void aStopSaysGoodbyeToEveryPeer() {
    deathsAfterStop();
    assertThat(jvm.driver.lockedGet(jvm.engine.transport()::backlog)).isEqualTo(2);
  }
}
