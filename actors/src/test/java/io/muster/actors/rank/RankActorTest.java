package io.muster.actors.rank;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.runtime.group.Death;
import io.muster.runtime.run.RankRun;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.apache.pekko.actor.testkit.typed.javadsl.BehaviorTestKit;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** The actor only passes ranks on, so these scenarios need none. */
class RankActorTest {
  private static final Duration DEADLINE = Duration.ofMinutes(1);
  private static final ActorTestKit kit = ActorTestKit.create();

  private final TestProbe<String> seen = kit.createTestProbe();
  private final CountDownLatch programMayEnd = new CountDownLatch(1);
  private final List<String> learnt = new ArrayList<>();

  private final RankActor.Runner runner =
      new RankActor.Runner() {
        @Override
        public void learn(RankRun rankRun, Death death) {
          learnt.add(death.how());
          seen.ref().tell(death.how());
        }

        @Override
        public void run(RankRun rankRun) {
          seen.ref().tell("program");
          try {
            programMayEnd.await();
          } catch (InterruptedException e) {
            seen.ref().tell("interrupted");
          }
        }
      };

  @AfterAll
  static void stop() {
    kit.shutdownTestKit();
  }

  @Test
  void noticesWaitInTheStashUntilTheRankHasAWorld() {
    List<List<String>> learntAtStart = new ArrayList<>();
    BehaviorTestKit<RankActor.Command> rank =
        BehaviorTestKit.create(rankOn(program -> learntAtStart.add(List.copyOf(learnt))));

    rank.run(notice("first"));
    rank.run(notice("second"));
    assertThat(learnt).isEmpty();

    rank.run(new RankActor.Start(null));
    assertThat(learntAtStart).containsExactly(List.of("first", "second"));
  }

  @Test
  void aNoticeAtAnyStepOfInitializationIsAppliedOnceAndInOrder() throws InterruptedException {
    CountDownLatch mayBeSetUp = new CountDownLatch(1);
    TestProbe<Runnable> threads = kit.createTestProbe();
    ActorRef<RankActor.Command> rank =
        kit.spawn(
            Behaviors.setup(
                context -> {
                  mayBeSetUp.await();
                  seen.ref().tell("set up");
                  return rankOn(threads.ref()::tell);
                }));

    rank.tell(notice("before its setup"));
    mayBeSetUp.countDown();
    seen.expectMessage(DEADLINE, "set up");
    rank.tell(notice("before its world"));
    rank.tell(new RankActor.Start(null));
    rank.tell(notice("before its thread"));
    Thread program = new Thread(threads.receiveMessage(DEADLINE));
    assertThat(seen.receiveSeveralMessages(3, DEADLINE))
        .containsExactly("before its setup", "before its world", "before its thread");

    program.start();
    seen.expectMessage(DEADLINE, "program");
    rank.tell(notice("while it runs"));
    seen.expectMessage(DEADLINE, "while it runs");

    programMayEnd.countDown();
    program.join();
    rank.tell(notice("after it has returned"));
    seen.expectMessage(DEADLINE, "after it has returned");
  }

  @Test
  void aRankThatNeverStartsStopsWithItsStashUnapplied() {
    BehaviorTestKit<RankActor.Command> rank = BehaviorTestKit.create(rankOn(Runnable::run));

    rank.run(notice("early"));
    rank.run(new RankActor.Drain());

    assertThat(rank.isAlive()).isFalse();
    assertThat(learnt).isEmpty();
  }

  @Test
  void drainingInterruptsEvenAProgramWhoseThreadComesLate() throws InterruptedException {
    List<Runnable> programs = new ArrayList<>();
    BehaviorTestKit<RankActor.Command> rank = BehaviorTestKit.create(rankOn(programs::add));
    rank.run(new RankActor.Start(null));
    rank.run(new RankActor.Drain());
    assertThat(rank.isAlive()).isTrue();

    Thread program = new Thread(programs.get(0));
    program.start();
    assertThat(seen.receiveSeveralMessages(2, DEADLINE)).containsExactly("program", "interrupted");
    program.join();
    rank.runOne();

    assertThat(rank.isAlive()).isFalse();
  }

  @Test
  void aDrainingRankStartsNoProgramEvenIfItsActorIsPassedBy() {
    List<Runnable> programs = new ArrayList<>();
    Executions executions = new Executions(runner, programs::add);
    BehaviorTestKit<RankActor.Command> rank =
        BehaviorTestKit.create(RankActor.create(runner, executions));
    rank.run(new RankActor.Start(null));
    executions.start(null);

    rank.run(new RankActor.Drain());
    executions.start(null);
    assertThat(rank.selfInbox().hasMessages()).isFalse();

    programMayEnd.countDown();
    for (int i = 0; i < programs.size(); i++) {
      programs.get(i).run();
    }
    rank.runOne();
    assertThat(rank.isAlive()).isFalse();
    assertThat(seen.receiveSeveralMessages(4, DEADLINE))
        .containsExactly("program", "interrupted", "program", "interrupted");
    seen.expectNoMessage(Duration.ZERO);
  }

  @Test
  void aProgramThatIsQueuedBehindAnotherDoesNotWaitForItToEnd() {
    TestProbe<Runnable> threads = kit.createTestProbe();
    Executions executions = new Executions(runner, threads.ref()::tell);
    for (int i = 0; i < 3; i++) {
      executions.start(null);
    }

    for (int i = 0; i < 3; i++) {
      new Thread(threads.receiveMessage(DEADLINE)).start();
      seen.expectMessage(DEADLINE, "program");
    }
    programMayEnd.countDown();
  }

  @Test
  void aProgramThatGotNoThreadIsNotWaitedFor() {
    Executions executions =
        new Executions(
            runner,
            program -> {
              throw new OutOfMemoryError("unable to create native thread");
            });

    assertThatThrownBy(() -> executions.start(null)).isInstanceOf(OutOfMemoryError.class);
    assertThat(executions.drain(() -> {})).isFalse();
  }

  private Behavior<RankActor.Command> rankOn(Executor threads) {
    return RankActor.create(runner, new Executions(runner, threads));
  }

  private static RankActor.Notice notice(String when) {
    return new RankActor.Notice(null, Death.ofJvm(1, when));
  }
}
