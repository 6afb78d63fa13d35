package io.muster.actors.rank;

import static io.muster.actors.TestEngine.DEADLINE;

import io.muster.actors.TestEngine;
import io.muster.actors.spec.Layer;
import io.muster.runtime.group.Death;
import io.muster.runtime.group.Incarnation;
import io.muster.runtime.run.RankRun;
import java.util.concurrent.CountDownLatch;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RanksTest {
  private final TestEngine jvm = new TestEngine(1);
  private final ActorTestKit kit = jvm.testKit();

  @AfterEach
  void stop() {
    kit.shutdownTestKit();
    jvm.threads.stop(DEADLINE);
  }

  private final TestProbe<String> seen = kit.createTestProbe();
  private final Layer<Ranks.Command> ranks =
      Ranks.layer(
          new RankActor.Runner() {
            @Override
            public void learn(RankRun rankRun, Death death) {
              if (death.how().isEmpty()) {
                throw new IllegalArgumentException("no cause");
              }
              seen.ref().tell(death.how());
            }

            @Override
            public void run(RankRun rankRun) {
              seen.ref().tell("program");
              try {
                new CountDownLatch(1).await();
              } catch (InterruptedException e) {
                seen.ref().tell("interrupted");
              }
            }
          },
          jvm.threads,
          new StartedRanks());
  private final TestProbe<String> lifecycle = TestEngine.start(kit, ranks);

  @BeforeEach
  void startRankZero() {
    lifecycle.expectMessage(DEADLINE, "started");
    tell(0, new RankActor.Start(null));
    seen.expectMessage(DEADLINE, "program");
  }

  private void tell(int slot, RankActor.Command command) {
    ranks.tell(new Ranks.ToRank(new Incarnation(0, slot), command));
  }

  @Test
  void eachRankTakesItsOwnNotices() {
    tell(1, new RankActor.Notice(null, Death.ofJvm(1, "for one that has not started")));
    tell(0, new RankActor.Notice(null, Death.ofJvm(1, "for zero")));
    seen.expectMessage(DEADLINE, "for zero");
    tell(1, new RankActor.Start(null));
    seen.expectMessage(DEADLINE, "for one that has not started");
  }

  @Test
  void theLayerStopsOnlyAfterItsProgramsHaveEnded() {
    ranks.askToStop();
    lifecycle.expectMessage(DEADLINE, "stopped");
    seen.expectMessage(DEADLINE, "interrupted");
  }

  @Test
  void aRankThatFailsIsNotRestartedButFailsTheLayer() {
    tell(0, new RankActor.Notice(null, Death.ofJvm(1, "")));
    lifecycle.expectMessage(DEADLINE, "failed: a rank's actor failed");
  }
}
