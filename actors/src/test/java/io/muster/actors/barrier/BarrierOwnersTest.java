package io.muster.actors.barrier;

import static io.muster.actors.TestEngine.DEADLINE;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.actors.TestEngine;
import io.muster.runtime.barrier.BarrierMessage;
import io.muster.runtime.barrier.BarrierOwner;
import io.muster.runtime.barrier.BarrierState;
import io.muster.runtime.event.Result;
import io.muster.runtime.event.Scope;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BarrierOwnersTest {
  private final TestEngine jvm = new TestEngine(1);
  private final ActorTestKit kit = jvm.testKit();
  private final Scope scope = jvm.scope(new AtomicInteger());
  private final TestProbe<Object> effects = kit.createTestProbe();
  private final BarrierOwners owners = new BarrierOwners(jvm.driver, jvm.threads, jvm.fatal::add);
  private final TestProbe<String> lifecycle = TestEngine.start(kit, owners.layer());

  @BeforeEach
  void awaitStart() {
    lifecycle.expectMessage(DEADLINE, "started");
  }

  @AfterEach
  void stop() {
    kit.shutdownTestKit();
    jvm.threads.stop(DEADLINE);
  }

  /** Both members arrive before the barrier's actor can exist. */
  private void arriveAtANewBarrier(Function<List<Result>, Result> fold) {
    BarrierState state = new BarrierState(7, 2, 2, 1 << 20, fold);
    jvm.driver.locked(
        () -> {
          BarrierOwner owner =
              owners.start(
                  new BarrierOwner.Spec(
                      state, scope, this, all -> all.forEach(effects.ref()::tell)));
          for (int rank : List.of(1, 0)) {
            owner.tell(
                rank, new BarrierMessage.Arrive(7, 0, 0, Result.encode(scope, "from " + rank), -1));
          }
        });
  }

  @Test
  void arrivalsThatComeBeforeTheActorAreFoldedAndTheResultIsSpread() {
    arriveAtANewBarrier(
        values -> Result.encode(scope, values.stream().map(value -> value.decode(scope)).toList()));

    BarrierState.Effect.Spread spread =
        effects.expectMessageClass(BarrierState.Effect.Spread.class, DEADLINE);
    assertThat(((BarrierMessage.Trigger) spread.message()).results())
        .extracting(result -> result.decode(scope))
        .containsExactly("[from 0, from 1]");
  }

  @Test
  void aFailureOfTheStateIsTheNodesAndNeverARestart() throws InterruptedException {
    arriveAtANewBarrier(
        values -> {
          throw new IllegalStateException("broken");
        });

    assertThat(jvm.fatal.poll(DEADLINE.toSeconds(), TimeUnit.SECONDS)).hasMessage("broken");
  }

  @Test
  void theLayerStopsWithBarriersStillOpen() {
    arriveAtANewBarrier(values -> Result.NULL);
    owners.layer().askToStop();

    lifecycle.expectMessage(DEADLINE, "stopped");
  }
}
