package io.muster.test.kit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.DeadlockException;
import io.muster.JobFailedException;
import io.muster.Rank;
import io.muster.testkit.MusterTest;
import io.muster.testkit.MusterTestKit;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.junit.jupiter.api.Test;

class KitRunsTest {
  @MusterTest(jvms = 2, ranksPerJvm = 2)
  void aRanksFailedAssertionIsTheTestsOwn(MusterTestKit kit) {
    AssertionError own = new AssertionError("rank 3 disagrees");
    assertThatThrownBy(
            () ->
                kit.run(
                    rank -> {
                      if (rank.id() == 3) {
                        throw own;
                      }
                      rank.world().barrier();
                    }))
        .isSameAs(own);

    assertThatThrownBy(
            () ->
                kit.call(
                    rank -> {
                      assertThat(rank.id()).as("an id").isLessThan(3);
                      return null;
                    }))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("an id");
  }

  @MusterTest(jvms = 2)
  void anyOtherExceptionAndAnUnhandledDeathFailTheJob(MusterTestKit kit) {
    assertThatThrownBy(() -> kit.run(rank -> List.of(0).get(rank.id())))
        .isInstanceOf(JobFailedException.class)
        .hasMessageContaining("rank 1 on jvm1")
        .hasCauseInstanceOf(IndexOutOfBoundsException.class);

    kit.killJvm(0).before(0, "barrier", 1);
    assertThatThrownBy(() -> kit.run(rank -> rank.world().barrier()))
        .isInstanceOf(JobFailedException.class)
        .hasMessageContaining("rank 0 on jvm0 was killed");
  }

  @MusterTest(jvms = 2)
  void aDeadlockThrowsBesideAnActorSystemWhoseProbeTheRanksUse(MusterTestKit kit) {
    ActorTestKit pekko = ActorTestKit.create();
    try {
      TestProbe<Integer> started = pekko.createTestProbe();
      assertThatThrownBy(
              () ->
                  kit.run(
                      rank -> {
                        started.ref().tell(rank.id());
                        rank.world().receiveObject(String.class, 1 - rank.id(), 0);
                      }))
          .hasCauseInstanceOf(DeadlockException.class)
          .cause()
          .hasMessageContainingAll("cycle: rank 0 -> 1 -> 0", "KitRunsTest.java");
      assertThat(started.receiveSeveralMessages(2)).containsExactlyInAnyOrder(0, 1);
    } finally {
      pekko.shutdownTestKit();
    }
  }

  @Test
  void aRunThatOutlastsTheTimeoutFailsWithTheStatus() {
    try (MusterTestKit kit =
        MusterTestKit.builder().jvms(2).timeout(Duration.ofMillis(300)).start()) {
      assertThatThrownBy(() -> kit.run(rank -> new CountDownLatch(1).await()))
          .isInstanceOf(AssertionError.class)
          .hasMessageContainingAll("the job hangs", "300 ms");
      assertThatIllegalStateException().isThrownBy(() -> kit.call(Rank::id));
    }
  }

  @Test
  void everyJvmIsConfigured() {
    MusterTestKit.Builder builder =
        MusterTestKit.builder().jvms(2).configure(each -> each.set("muster.objects", "registered"));
    try (MusterTestKit kit = builder.start()) {
      assertThatThrownBy(() -> kit.run(rank -> rank.world().allGatherObject(new Plain())))
          .hasCauseInstanceOf(IllegalArgumentException.class);
    }
    try (MusterTestKit kit = builder.configure(each -> each.register(Plain.class)).start()) {
      assertThat(kit.call(rank -> new Plain())).hasSize(2);
    }
  }

  @Test
  void aStartThatFailsHalfwayStopsTheJvmsBeforeIt() {
    AtomicInteger started = new AtomicInteger();
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    assertThatIllegalArgumentException()
        .isThrownBy(
            MusterTestKit.builder()
                    .jvms(3)
                    .configure(each -> each.ranks(2 - started.getAndIncrement()))
                ::start);
    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(
            thread -> !before.contains(thread) && thread.getName().equals("muster-progress"));
  }

  static final class Plain {}
}
